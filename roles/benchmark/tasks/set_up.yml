---
- name: Enter the role's state
  ansible.builtin.include_role:
    name: rpma.testbed.{{ __benchmark_stage.role }}
    tasks_from: enter
    rolespec_validate: false
  vars:
    __testbed_pair: "{{ __benchmark_pair }}"
    __testbed_state: "{{ __benchmark_round.settings[inventory_hostname] }}"

- name: Note it for both ends
  ansible.builtin.set_fact:
    __benchmark_states: >-
      {{ dict(__benchmark_ends | zip(__benchmark_ends | map('extract', hostvars)
                                     | map(attribute=__benchmark_stage.role ~ '_state', default={}))) }}
