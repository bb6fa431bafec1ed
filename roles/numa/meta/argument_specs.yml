---
argument_specs:
  main:
    short_description: Find the NIC's NUMA node, and prove that a process can be bound to it
    description: >-
      Exports C(numa_found.binding), whose C(prefix) binds a command's CPUs and memory and lifts its memlock limit.
      No limit or policy of the host is changed.
    options: &options
      numa_interface:
        description: The interface on the test link. By default C(testbed_interface).
        type: str
      numa_node:
        description: The node. By default C(testbed_numa_node), or else the NIC's.
        type: raw
      numa_needed_bytes:
        description: The memory that the node must have to spare. By default what the plan needs.
        type: int
      numa_tools:
        description: Programs that must be on the path, each mapped to the package that has it.
        type: dict
  check:
    short_description: Find the node and check its memory, changing nothing
    description: Exports C(numa_found.binding).
    options: *options
  verify:
    short_description: Prove the binding, installing nothing
    description: Exports C(numa_found.binding).
    options: *options
