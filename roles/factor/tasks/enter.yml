---
- name: Set the value, and read it back
  rpma.testbed.factor_switch:
    wanted: "{{ testbed_state }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface | default(false) }}"
  register: __factor_switched

- name: Export what was read back
  ansible.builtin.set_fact:
    testbed_entered: "{{ __factor_switched.state }}" # noqa: var-naming[no-role-prefix]
