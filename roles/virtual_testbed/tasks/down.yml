---
- name: Stop the guests
  rpma.testbed.virtual_guests:
    state: absent
    directory: "{{ virtual_testbed_dir }}"
  delegate_to: localhost
  become: false
