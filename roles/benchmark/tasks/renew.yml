---
# The roles' arguments were validated when the hosts were checked.
- name: Renew the lease
  ansible.builtin.import_role:
    name: rpma.testbed.lease
    rolespec_validate: false
  vars:
    lease_purpose: "{{ __benchmark_purpose }}"
    lease_seconds: "{{ __benchmark_batch.set_up.seconds_left }}"
    __lease_timeout: "{{ __benchmark_reconnect }}"

- name: Note the host's boot, and forget the last pass's readings
  ansible.builtin.set_fact:
    __benchmark_boot_now: "{{ lease_found.boot_id }}"
    __benchmark_entered: {}

- name: Switch the states that the points ask for
  ansible.builtin.include_tasks: enter_state.yml
  loop: "{{ __benchmark_batch.set_up.switched }}"
  loop_control:
    loop_var: __benchmark_role
  when: __benchmark_role in __benchmark_assignment.states and __benchmark_going
