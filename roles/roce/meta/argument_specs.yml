---
argument_specs:
  main:
    short_description: Set the test link up for RoCEv2, and check it from end to end
    description: Exports C(roce_found.link). The settings last until the next reboot.
    options: &options
      roce_interface:
        description: The interface on the test link. By default C(testbed_interface).
        type: str
      roce_address:
        description: Its IPv4 address, with a prefix length unless that is 24. By default C(testbed_address).
        type: str
      roce_mtu:
        description: The interface's MTU. RDMA's largest, 4096, needs at least 4192.
        type: int
        default: 4200
      roce_soft:
        description: Use Soft-RoCE, for a NIC without RDMA. Results are labelled as emulated.
        type: bool
        default: false
      roce_device:
        description: The RDMA device. By default C(testbed_rdma_device), or else discovered.
        type: raw
      roce_port:
        description: The device's port. By default C(testbed_rdma_port), or else discovered.
        type: raw
      roce_gid_index:
        description: The GID index that perftest is given. By default C(testbed_gid_index), or else discovered.
        type: raw
      roce_peers:
        description: The play's hosts at the other end of the link. By default those that this host is paired with.
        type: list
        elements: str
      roce_allow_ssh_interface:
        description: Allow a new MTU on an interface that carries an SSH session.
        type: bool
        default: false
      roce_packages:
        description: Packages that must be installed.
        type: list
        elements: str
      roce_tools:
        description: Programs that must be on the path, each mapped to the package that has it.
        type: dict
  check:
    short_description: Refuse an interface or address that cannot work, changing nothing
    options: *options
  verify:
    short_description: Fail unless the link is set up and works
    description: Exports C(roce_found.link).
    options: *options
