---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: virtual
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Check the link
      ansible.builtin.import_tasks: tasks/link.yml

    - name: Check the Mellanox steps
      ansible.builtin.import_tasks: tasks/mellanox.yml

    - name: Check beside network managers and firewalls
      ansible.builtin.import_tasks: tasks/neighbours.yml

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
