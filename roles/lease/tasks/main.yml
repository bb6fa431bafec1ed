---
- name: Take the host's lease
  rpma.testbed.lease:
    state: taken
    owner: "{{ lease_owner }}"
    purpose: "{{ lease_purpose }}"
    seconds: "{{ lease_seconds | rpma.testbed.seconds('lease_seconds') }}"
    take_over: "{{ lease_take_over }}"
  register: lease_found
  when: not ansible_check_mode
