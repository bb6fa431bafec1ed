---
- name: Bind a process, and read its binding back
  ansible.builtin.import_tasks: check.yml
  vars:
    __numa_prove: true
