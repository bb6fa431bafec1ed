---
# A port that provisioning has converted stays so.
- name: Switch the link type for the points
  when: testbed_state is not none and roce_link_type | default('unchanged') == 'unchanged'
  vars:
    link_type_state: "{{ testbed_state }}"
  block:
    - name: Switch it
      ansible.builtin.import_tasks: main.yml

    - name: Export the state as it was read back
      ansible.builtin.set_fact:
        testbed_entered: "{{ link_type_found.state | default({}) | combine({'boot_id': link_type_found.boot_id}) }}" # noqa: var-naming[no-role-prefix]
