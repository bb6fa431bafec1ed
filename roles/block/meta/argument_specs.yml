---
argument_specs:
  main:
    short_description: Find the block devices to measure, and refuse any that must not be overwritten
    description:
      - Changes nothing. Exports C(block_found.block), which describes each.
    examples: |
      - name: Check that an SSD is unused and may be overwritten
        hosts: targets
        become: true
        vars:
          block_devices: {ssd: /dev/disk/by-id/nvme-EXAMPLE}
          block_allow_erase: [/dev/disk/by-id/nvme-EXAMPLE]
        roles:
          - rpma.testbed.block
    options:
      block_devices:
        description: Names, each mapped to a path or to V(pmem). By default those of C(testbed_devices) that the plan uses.
        type: dict
      block_allow_erase:
        description: The devices that may be overwritten. By default C(testbed_allow_erase).
        type: raw
  enter:
    short_description: Check a run's device once more
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(device).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
