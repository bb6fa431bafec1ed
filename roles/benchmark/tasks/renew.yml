---
# The roles' arguments were validated when the hosts were checked.
- name: Renew the lease
  ansible.builtin.import_role:
    name: rpma.testbed.lease
    rolespec_validate: false
  vars:
    lease_purpose: "{{ __benchmark_purpose }}"
    lease_seconds: "{{ __benchmark_round.seconds_left }}"
    __lease_patience: "{{ __benchmark_reconnect }}"

- name: Switch DDIO
  ansible.builtin.include_role:
    name: rpma.testbed.ddio
    rolespec_validate: false
  vars:
    ddio_state: "{{ __benchmark_ddio_state }}"
  when: inventory_hostname == __benchmark_pair.target and __benchmark_going

- name: Note the boot
  ansible.builtin.set_fact:
    __benchmark_boot_now: "{{ (ddio_found if inventory_hostname == __benchmark_pair.target else lease_found).boot_id }}"
  when: __benchmark_going
