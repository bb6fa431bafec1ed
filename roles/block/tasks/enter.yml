---
- name: Check the target's device once more
  rpma.testbed.block_devices:
    devices: "{{ {'chosen': testbed_state.device} }}"
    allow_erase: "{{ block_allow_erase }}"
  register: __block_chosen

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ __block_chosen.states.chosen | default({}) }}" # noqa: var-naming[no-role-prefix]
