---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Check named namespaces
      ansible.builtin.import_tasks: tasks/namespaces.yml

    - name: Check Optane goals
      ansible.builtin.import_tasks: tasks/goals.yml

    - name: Check other people's devices
      ansible.builtin.import_tasks: tasks/devices.yml

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
