---
- name: Verify that --check left the hosts as installed
  hosts: virtual
  gather_facts: false
  tasks:
    - name: Compare
      ansible.builtin.script: ../../tests/snapshot compare
      changed_when: false
