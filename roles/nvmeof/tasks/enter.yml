---
- name: Set it up
  ansible.builtin.import_tasks: main.yml
