---
- name: Take the paths on this host through the erase gate
  rpma.testbed.job_paths:
    paths: "{{ testbed_state.target | default([]) if inventory_hostname == testbed_pair.target else testbed_state.initiator | default([]) }}"
    allow_erase: "{{ job_paths_allow_erase }}"
  register: job_paths_found

- name: Export the guards of the devices
  ansible.builtin.set_fact:
    testbed_entered: "{{ job_paths_found.state }}" # noqa: var-naming[no-role-prefix]
