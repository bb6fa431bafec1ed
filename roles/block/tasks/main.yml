---
- name: Check the block devices
  rpma.testbed.block_devices:
    mode: "{{ __testbed_mode | default('apply') }}"
    devices: "{{ block_devices }}"
    allow_erase: "{{ block_allow_erase }}"
  register: block_found
