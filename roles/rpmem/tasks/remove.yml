---
- name: Take it away, first on the initiator
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == rpmem_initiator

- name: Take it away on the target
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == rpmem_target
