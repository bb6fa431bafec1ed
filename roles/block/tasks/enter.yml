---
- name: Check the target's device once more
  rpma.testbed.block_devices:
    devices: "{{ {'chosen': __testbed_state.device} }}"
    allow_erase: "{{ block_allow_erase }}"
  register: __block_chosen
  when: inventory_hostname == __testbed_pair.target

- name: Hand it to the points
  ansible.builtin.set_fact:
    block_state: "{{ __block_chosen.states.chosen | default({}) }}"
