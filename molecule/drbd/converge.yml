---
- name: Converge
  hosts: virtual
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.drbd

    - name: Find that a dry run has made nothing
      ansible.builtin.script: ../../tests/fixtures-left
      check_mode: false
      changed_when: false
      when: ansible_check_mode
