---
argument_specs:
  main:
    short_description: Set the test link up for RDMA, and check it from end to end
    description: Exports C(roce_found). V(unchanged) leaves a setting alone. Only the link type outlasts a reboot.
    examples: |
      - name: Set the test link up for RoCEv2
        hosts: targets
        become: true
        vars:
          roce_interface: ens1f0
          roce_address: 192.0.2.2/24
          roce_mtu: 4200
        roles:
          - rpma.testbed.roce
    options:
      roce_rails:
        description: The host's rails, which replace the interface and the address. By default C(testbed_rails).
        type: list
        elements: dict
      roce_interface:
        description: The interface on the test link, or its PCI address. By default C(testbed_interface).
        type: str
      roce_address:
        description: Its address, with /24 or /64 unless another length is given. By default C(testbed_address).
        type: str
      roce_peers:
        description: The play's hosts at the other end. By default those that this host is paired with.
        type: list
        elements: str
      roce_mtu:
        description: The MTU of an Ethernet interface. RDMA's largest, 4096, needs at least 4192.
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
      roce_speed_mbps:
        description: The link's speed. It is fixed, without negotiation, if the link does not reach it by itself.
        type: raw
        default: unchanged
      roce_tos:
        description: The type of service of RDMA connections, 0 to 255.
        type: raw
        default: unchanged
      roce_open_firewall:
        description: Let the peers in through firewalld, ufw, iptables or nftables.
        type: bool
        default: true
      roce_allow_ssh_interface:
        description: Allow changes to an interface that carries an SSH session.
        type: bool
        default: false
      roce_mellanox:
        description: Whether to take the Mellanox steps. With V(auto) the PCI vendor decides.
        type: raw
        default: auto
      roce_mlnx_tools_source:
        description: C(distribution) for the package, or a git ref or an archive as for C(fio_source).
        type: raw
        default: distribution
      roce_link_type:
        description: V(ethernet) converts an InfiniBand port, which must be named by its PCI address.
        type: str
        default: unchanged
        choices: [unchanged, ethernet]
      roce_pcie_width:
        description: The lanes that the card must have. V(auto) holds a Mellanox card to all that it can use.
        type: raw
        default: auto
      roce_read_request_bytes:
        description: The PCIe read request size. V(auto) gives a Mellanox card 4096.
        type: raw
        default: auto
      roce_trust:
        description: What the NIC takes a packet's priority from.
        type: str
        default: unchanged
        choices: [unchanged, pcp, dscp]
      roce_pfc:
        description: The priorities with flow control, such as C([3]).
        type: raw
        default: unchanged
