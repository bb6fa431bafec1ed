---
- name: Set up the mirror and its file system
  ansible.builtin.import_tasks: main.yml

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ drbd_state }}" # noqa: var-naming[no-role-prefix]
