---
argument_specs:
  main:
    short_description: Export a target's block device over NVMe-oF, and connect its initiator to it
    description:
      - Run it on both hosts. On the initiator, C(nvmeof_state.path) is then the device.
      - C(tasks_from=remove) takes it away, as do the next run, restore.yml and a reboot.
    examples: |
      - name: Connect left to right's PMem over RDMA
        hosts: left:right
        become: true
        vars:
          nvmeof_initiator: left
          nvmeof_target: right
          nvmeof_device: pmem
          nvmeof_transport: rdma
        roles:
          - rpma.testbed.nvmeof
    options:
      nvmeof_initiator:
        description: The initiator's name in the inventory. A run sets it.
        type: str
      nvmeof_target:
        description: The target's name in the inventory. A run sets it.
        type: str
      nvmeof_device:
        description: The target's device, as a path or V(pmem). A run sets it.
        type: str
      nvmeof_transport:
        description: The transport. A run sets it.
        type: str
        choices: [rdma, tcp]
      nvmeof_port:
        description: The port that the target listens on.
        type: int
        default: 4420
      nvmeof_allow_erase:
        description: The devices that may be overwritten. By default C(testbed_allow_erase).
        type: raw
  enter:
    short_description: Export and connect a device for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(device) and the C(transport).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
