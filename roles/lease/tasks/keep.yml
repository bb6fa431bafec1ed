---
- name: Make sure that the lease is still ours
  rpma.testbed.lease:
    state: kept
    seconds: "{{ lease_seconds | rpma.testbed.seconds('lease_seconds') }}"
  when: lease_found is defined and not ansible_check_mode
