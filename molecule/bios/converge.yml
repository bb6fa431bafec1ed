---
- name: Converge
  hosts: bare
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.bios

    - name: Find that a dry run staged nothing
      ansible.builtin.include_tasks: tasks/pending.yml
      vars:
        expected: {}
      when: ansible_check_mode
