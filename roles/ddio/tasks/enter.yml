---
- name: Switch DDIO for the points
  vars:
    ddio_state: "{{ testbed_state }}"
  block:
    - name: Use the register, where there is one
      ansible.builtin.import_tasks: switch.yml

    - name: Use the BIOS, where there is not
      ansible.builtin.include_tasks: bios.yml
      when: ddio_found.through_bios | default(false)

- name: Export the state as it was read back
  ansible.builtin.set_fact:
    testbed_entered: "{{ ddio_found.ddio | default({}) | combine({'boot_id': ddio_found.boot_id}) }}" # noqa: var-naming[no-role-prefix]
