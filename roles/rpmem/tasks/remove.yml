---
- name: Remove the initiator's key first
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == rpmem_initiator

- name: Remove the target's key
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == rpmem_target
