---
- name: Disconnect the initiator first
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == nvmeof_initiator

- name: Remove the target's export
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == nvmeof_target
