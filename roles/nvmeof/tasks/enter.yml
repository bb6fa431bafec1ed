---
- name: Export the device, and connect to it
  ansible.builtin.import_tasks: main.yml

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ nvmeof_state }}" # noqa: var-naming[no-role-prefix]
