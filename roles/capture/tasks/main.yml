---
- name: Require one host
  ansible.builtin.assert:
    that: __capture_hosts | length == 1 and __capture_hosts[0] in groups.all
    fail_msg: "Set capture_host to the host to watch. The inventory has: {{ groups.all | join(', ') or 'none' }}."
    quiet: true
  when: not capture_input

- name: Capture the load, and write the files
  rpma.testbed.capture:
    device: "{{ capture_device }}"
    seconds: "{{ capture_seconds }}"
    input: "{{ capture_input }}"
    output: "{{ capture_output }}"
  delegate_to: "{{ 'localhost' if capture_input else __capture_hosts[0] }}"
  become: "{{ not capture_input }}"
  register: capture_written
