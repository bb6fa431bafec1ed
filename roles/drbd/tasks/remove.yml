---
- name: Take the mirror down on the initiator first
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == drbd_initiator

- name: Take the mirror down on the target
  rpma.testbed.settings_restore:
    mode: restore
    only_temporary: true
  when: inventory_hostname == drbd_target
