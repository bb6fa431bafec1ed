---
- name: Print the plan
  ansible.builtin.import_tasks: main.yml
  vars:
    __testbed_show: true
