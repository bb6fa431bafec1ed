---
- name: Restore
  ansible.builtin.include_role:
    name: rpma.testbed.provision
    tasks_from: restore

- name: Find the host as it was installed
  ansible.builtin.script: ../../tests/snapshot compare
  changed_when: false
