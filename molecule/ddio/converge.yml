---
- name: Converge
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Converge
      ansible.builtin.import_tasks: ../common/tasks/converge.yml
