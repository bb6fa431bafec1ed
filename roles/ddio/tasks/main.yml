---
- name: Set DDIO and read it back
  rpma.testbed.ddio_switch:
    interface: "{{ ddio_interface }}"
    root_port: "{{ ddio_root_port }}"
    state: "{{ ddio_state }}"
  register: ddio_found
