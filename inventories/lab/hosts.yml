---
# Two real servers. Copy this folder, and edit the host names, interfaces and addresses.
# docs/hardware.md says what is changed on them.
initiators:
  hosts:
    initiator.example:
      # The RDMA NIC's interface, and the address that it is to get. Not the one that SSH uses.
      testbed_interface: ens785f0
      testbed_address: 192.0.2.1/24
targets:
  hosts:
    # This one has the persistent memory.
    target.example:
      testbed_interface: ens785f0
      testbed_address: 192.0.2.2/24
