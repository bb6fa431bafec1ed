---
- name: Release the host's lease
  rpma.testbed.lease:
    state: released
  when: not ansible_check_mode
