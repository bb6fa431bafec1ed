---
- name: Compile the probe
  ansible.builtin.import_tasks: main.yml

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ memory_found.state | default({}) }}" # noqa: var-naming[no-role-prefix]
