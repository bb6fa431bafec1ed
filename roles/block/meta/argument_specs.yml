---
argument_specs:
  main:
    short_description: Find the block devices to measure, and refuse any that must not be overwritten
    description:
      - Changes nothing. Exports C(block_found.block), which describes each.
    options:
      block_devices:
        description: Names, each mapped to a path or to V(pmem). By default those of C(testbed_devices) that the plan uses.
        type: dict
      block_allow_erase:
        description: The devices that may be overwritten. By default C(testbed_allow_erase).
        type: raw
