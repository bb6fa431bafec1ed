---
# Two servers of today, such as EPYC or Xeon 6, with bonded RDMA NICs and no persistent memory.
# discover.yml writes such a file for your own servers. Or copy this folder, and edit the names and the addresses.
initiators:
  hosts:
    initiator.example:
      # A bond, a VLAN or a plain interface. An address that it has already is kept.
      testbed_interface: bond0
      testbed_address: 192.0.2.1/24
targets:
  hosts:
    target.example:
      testbed_interface: bond0
      testbed_address: 192.0.2.2/24
