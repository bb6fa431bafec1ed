---
# Ansible keeps each role that it has loaded, and merges the variables of an imported one for every later task.
- name: Enter the state through its role
  ansible.builtin.include_role:
    name: rpma.testbed.{{ __benchmark_batch.set_up.roles[__benchmark_role] }}
    tasks_from: enter
    rolespec_validate: false
  vars:
    testbed_pair: "{{ __benchmark_pair }}"
    # What the roles before this one have read back.
    testbed_switched: "{{ __benchmark_entered }}"
    testbed_state: "{{ __benchmark_assignment.states[__benchmark_role] }}"

- name: Keep what the role has read back
  ansible.builtin.set_fact:
    __benchmark_found:
      states: "{{ __benchmark_entered | combine({__benchmark_role: testbed_entered | default({})}) }}"
      boot_id: "{{ testbed_entered.boot_id | default(__benchmark_found.boot_id) }}"
    # The next role must not be able to pass this off as its own.
    testbed_entered: {} # noqa: var-naming[no-role-prefix]
