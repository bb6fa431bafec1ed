---
# Runs the role `tested_role`. The sequence's first step is --check, which must find work and leave it undone.
- name: Run the role
  ansible.builtin.include_role:
    name: rpma.testbed.{{ tested_role }}

- name: Judge the dry run
  when: ansible_check_mode
  block:
    - name: Find that it had something to do
      ansible.builtin.assert:
        that: lookup('ansible.builtin.vars', tested_role ~ '_found') is changed

    - name: Find the host as it was
      ansible.builtin.script: ../../tests/snapshot compare
      check_mode: false
      changed_when: false
