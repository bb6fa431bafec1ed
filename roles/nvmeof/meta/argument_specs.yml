---
argument_specs:
  main:
    short_description: Export a target's block device over NVMe-oF, and connect its initiator to it
    description:
      - Run it on both hosts. On the initiator, C(nvmeof_state.path) is then the device.
      - C(tasks_from=remove) takes it away, as do the next run, restore.yml and a reboot.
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
