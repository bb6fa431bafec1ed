---
# The roles' arguments were validated when the hosts were checked.
- name: Renew the lease
  ansible.builtin.import_role:
    name: rpma.testbed.lease
    rolespec_validate: false
  vars:
    lease_purpose: "{{ __benchmark_purpose }}"
    lease_seconds: "{{ __benchmark_round.seconds_left }}"
    __lease_patience: "{{ benchmark_reconnect_seconds }}"

- name: Switch DDIO
  ansible.builtin.include_role:
    name: rpma.testbed.ddio
    rolespec_validate: false
  vars:
    ddio_state: "{{ __benchmark_ddio_state }}"
  when: inventory_hostname == __benchmark_pair.target and __benchmark_going

- name: Note the state, and whether the host has rebooted
  ansible.builtin.set_fact:
    __benchmark_ddio: "{{ hostvars[__benchmark_pair.target].ddio_found.ddio | default(none) }}"
    __benchmark_rebooted: >-
      {{ (ddio_found if inventory_hostname == __benchmark_pair.target else lease_found).boot_id != __benchmark_boot }}
  when: __benchmark_going

# Both ends take part, since the link is checked from both.
- name: Put back what that undid
  ansible.builtin.include_tasks: rebooted.yml
  when:
    - __benchmark_going
    - __benchmark_ends | map('extract', hostvars) | map(attribute='__benchmark_rebooted', default=false) is any

- name: Set up what the stage's points need
  ansible.builtin.include_tasks: set_up.yml
  when: __benchmark_stage.role != '' and __benchmark_going
