---
# Its result has the host's boot id, and replaces what the last pass has read back.
- name: Renew the lease
  rpma.testbed.lease:
    state: taken
    owner: "{{ lease_owner }}"
    purpose: "{{ __benchmark_purpose }}"
    seconds: "{{ __benchmark_batch.set_up.seconds_left }}"
    timeout: "{{ __benchmark_reconnect }}"
    take_over: "{{ lease_take_over }}"
  register: __benchmark_found

- name: Switch the states that the points ask for
  ansible.builtin.include_tasks: enter_state.yml
  loop: "{{ __benchmark_batch.set_up.switched }}"
  loop_control:
    loop_var: __benchmark_role
  when: __benchmark_role in __benchmark_assignment.states and __benchmark_going
