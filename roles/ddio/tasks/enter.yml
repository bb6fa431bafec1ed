---
- name: Switch DDIO for the points
  ansible.builtin.include_tasks: main.yml
  vars:
    ddio_state: "{{ testbed_state }}"

- name: Export the state as it was read back
  ansible.builtin.set_fact:
    testbed_entered: "{{ ddio_found.ddio | default({}) | combine({'boot_id': ddio_found.boot_id}) }}" # noqa: var-naming[no-role-prefix]
