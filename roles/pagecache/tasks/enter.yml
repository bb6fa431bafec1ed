---
- name: Set it up
  ansible.builtin.import_tasks: main.yml
  when: inventory_hostname == __testbed_pair.target
