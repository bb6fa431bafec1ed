---
# Ansible keeps each role that it has loaded, and an imported one slows every later task. So a pass imports none.
- name: Renew the lease
  rpma.testbed.lease:
    state: taken
    owner: "{{ lease_owner }}"
    purpose: "{{ __benchmark_purpose }}"
    seconds: "{{ __benchmark_batch.set_up.seconds_left }}"
    timeout: "{{ __benchmark_reconnect }}"
    take_over: "{{ lease_take_over }}"
  register: __benchmark_lease

- name: Note the host's boot, and forget the last pass's readings
  ansible.builtin.set_fact:
    __benchmark_boot_now: "{{ __benchmark_lease.boot_id }}"
    __benchmark_entered: {}

- name: Switch the states that the points ask for
  ansible.builtin.include_tasks: enter_state.yml
  loop: "{{ __benchmark_batch.set_up.switched }}"
  loop_control:
    loop_var: __benchmark_role
  when: __benchmark_role in __benchmark_assignment.states and __benchmark_going
