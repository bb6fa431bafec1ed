---
argument_specs:
  main:
    short_description: Keep the NIC's interrupts on its NUMA node, and prove that a process can be bound there
    description: Exports C(numa_found.binding), whose C(prefix) binds a command's CPUs and memory and lifts memlock.
    examples: |
      - name: Keep the NIC's interrupts on its node
        hosts: targets
        become: true
        vars:
          numa_interface: ens1f0
        roles:
          - rpma.testbed.numa
    options:
      numa_interface:
        description: The interface on the test link, or its PCI address. By default C(testbed_interface).
        type: str
      numa_node:
        description: The node. By default C(testbed_numa_node), or else the NIC's.
        type: raw
      numa_needed_bytes:
        description: The memory that the node must have to spare. By default what the plan needs.
        type: raw
      numa_irqs:
        description: Stop irqbalance, and move the NIC's interrupts to the node, until the next reboot. By default for RDMA.
        type: bool
      numa_for_rdma:
        description: Whether the link carries RDMA, for which a benchmark must be allowed to lock memory. Provisioning sets it.
        type: bool
        default: true
  enter:
    short_description: Bind a run's points to a local or a remote node
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(node), and the nodes that are C(local).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
