---
- name: Mount the file system
  ansible.builtin.import_tasks: main.yml
  vars:
    dax_files_device: "{{ testbed_state.device | default('') }}"

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ dax_files_found.state | default({}) }}" # noqa: var-naming[no-role-prefix]
