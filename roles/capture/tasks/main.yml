---
- name: Capture the load, and write the files
  rpma.testbed.capture:
    device: "{{ capture_device }}"
    seconds: "{{ capture_seconds }}"
    input: "{{ capture_input }}"
    output: "{{ capture_output }}"
  register: capture_written
