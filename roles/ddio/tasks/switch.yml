---
- name: Set DDIO and read it back
  rpma.testbed.ddio_switch:
    mode: "{{ __testbed_mode | default('apply') }}"
    tuning: "{{ __ddio_tuning }}"
    interface: "{{ ddio_interface }}"
    rails: "{{ roce_located.rails | default([]) }}"
    root_port: "{{ ddio_root_port }}"
    state: "{{ ddio_state }}"
    method: "{{ ddio_method }}"
    declared: "{{ ddio_declared }}"
    bios: "{{ bios_found.bios.ddio | default(omit) }}"
    allow_reboot: "{{ testbed_allow_reboot | default(false) }}"
  register: ddio_found
