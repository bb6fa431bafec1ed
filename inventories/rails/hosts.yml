---
# Two local QEMU guests with two rails, each on a cable of its own. All else is as in inventories/virtual.
virtual:
  vars:
    virtual_testbed_rails: 2
  children:
    initiators:
      hosts:
        initiator:
          testbed_rails:
            - { interface: test0, address: 192.0.2.1/24 }
            - { interface: test1, address: 198.51.100.1/24 }
    targets:
      hosts:
        target:
          testbed_rails:
            - { interface: test0, address: 192.0.2.2/24 }
            - { interface: test1, address: 198.51.100.2/24 }
