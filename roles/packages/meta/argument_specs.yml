---
argument_specs:
  main:
    short_description: Install what another role needs, and only if it is missing
    options:
      packages_names:
        description: Packages that must be installed.
        type: list
        elements: str
        default: []
      packages_tools:
        description: Programs that must be on the path, each mapped to the package that has it.
        type: dict
        default: {}
