---
# Two local QEMU guests. The test addresses exist only on the cable between them.
virtual:
  children:
    initiators:
      hosts:
        initiator:
          testbed_address: 192.0.2.1/24
    targets:
      hosts:
        target:
          testbed_address: 192.0.2.2/24
