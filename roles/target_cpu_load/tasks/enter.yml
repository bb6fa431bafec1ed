---
- name: Load the target's CPUs
  ansible.builtin.import_tasks: main.yml

- name: Export the load as it was read back
  ansible.builtin.set_fact:
    testbed_entered: "{{ target_cpu_load_found.state }}" # noqa: var-naming[no-role-prefix]
