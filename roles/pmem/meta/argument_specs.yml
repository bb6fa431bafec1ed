---
argument_specs:
  main:
    short_description: Make named namespaces in the region next to the NIC
    description: Exports C(pmem_found.pmem). Namespaces that are not listed stay, unless their room is needed and given.
    options: &options
      pmem_namespaces:
        description: The namespaces. The first devdax one is measured, and overwritten. By default there is only that.
        type: list
        elements: dict
        options:
          name:
            description: Its name.
            type: str
            required: true
          mode:
            description: Its mode. No file system is made.
            type: str
            choices: [devdax, fsdax]
            required: true
          size:
            description: >-
              What it must hold at least, such as C(12GiB).
              By default O(pmem_needed_bytes) for the measured one, and 16 MiB for others.
            type: raw
      pmem_needed_bytes:
        description: What the measured namespace must hold. By default what the plan needs.
        type: int
      pmem_node:
        description: The region's NUMA node. By default the one that the numa role finds.
        type: raw
      pmem_region:
        description: The region, such as C(region1). By default C(testbed_pmem_region), or else one on that node.
        type: str
      pmem_allow_erase:
        description: >-
          Regions, and namespaces by id, name, UUID or device, that may be erased if they are in the way.
          By default C(testbed_allow_erase).
        type: raw
      pmem_tools:
        description: Programs that must be on the path, each mapped to the package that has it.
        type: dict
  check:
    short_description: Refuse namespaces that cannot be made, changing nothing
    options: *options
  verify:
    short_description: Fail unless the namespaces are there
    description: Exports C(pmem_found.pmem).
    options: *options
