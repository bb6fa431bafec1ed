---
# The testbed of Intel's RPMA report: two S2600WFT servers whose ConnectX-5 NICs are cabled to each other.
# Copy this folder. Edit the two host names and the two interfaces here, and the user and the consent in group_vars.
initiators:
  hosts:
    initiator.example:
      # The RDMA NIC's interface, not the one that SSH uses, and the address that it is to get.
      testbed_interface: ens785f0
      testbed_address: 192.0.2.1/24
      # bios_bmc: initiator-bmc.example
targets:
  hosts:
    # This one has the persistent memory: six Optane modules on the NIC's socket.
    target.example:
      testbed_interface: ens785f0
      testbed_address: 192.0.2.2/24
      # bios_bmc: target-bmc.example
