---
# Three local QEMU guests on one virtual switch. All else is as in inventories/virtual.
virtual:
  children:
    initiators:
      hosts:
        initiator1:
          testbed_address: 192.0.2.1/24
        initiator2:
          testbed_address: 192.0.2.2/24
    targets:
      hosts:
        target:
          testbed_address: 192.0.2.3/24
