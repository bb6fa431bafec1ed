---
argument_specs:
  main:
    short_description: Provide a device DAX to measure, next to the NIC
    description: Exports C(pmem_found.pmem). Namespaces that are not listed stay, unless their room is needed and given.
    examples: |
      - name: Provide a device DAX of 4 GiB next to the NIC
        hosts: targets
        become: true
        vars:
          pmem_interface: ens1f0
          pmem_needed_bytes: 4GiB
        roles:
          - rpma.testbed.pmem
    options:
      pmem_interface:
        description: The interface on the test link, or its PCI address. By default C(testbed_interface).
        type: str
      pmem_node:
        description: The memory's NUMA node. By default C(testbed_numa_node), or else the NIC's.
        type: raw
      pmem_namespaces:
        description: The namespaces, for a region with labels. The first devdax one is measured, and overwritten.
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
        description: What the measured device must hold. By default what the plan needs.
        type: raw
      pmem_block_bytes:
        description: If not 0, the size of the block device C(rpma-block), which runs overwrite. By default what the plan needs.
        type: raw
      pmem_block_memories:
        description: The size of the files that it must hold, in multiples of the node's memory. The greater need counts.
        type: float
      pmem_region:
        description: The region, such as C(region1). By default C(testbed_pmem_region), or else one on that node.
        type: str
      pmem_device:
        description: A DAX device to measure instead, such as C(dax1.0). It must also be in O(pmem_allow_erase).
        type: str
        default: ""
      pmem_memmap:
        description: DRAM to reserve and measure instead, such as C(8GiB); or V(true) for what the plan needs.
        type: raw
        default: false
      pmem_ipmctl:
        description: Whether ipmctl checks the modules and sets their goal. V(auto) does so for Optane.
        type: raw
        default: auto
      pmem_interleave:
        description: Whether Optane modules are interleaved. V(any) takes the App Direct regions that there are.
        type: raw
        default: true
      pmem_allow_erase:
        description: >-
          Sockets, regions, devices, and namespaces by id, name or UUID, that may be erased if they are in the way. By
          default C(testbed_allow_erase).
        type: raw
