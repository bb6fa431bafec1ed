---
- name: Set the BIOS
  rpma.testbed.bios_settings:
    mode: "{{ __testbed_mode | default('apply') }}"
    tuning: "{{ __bios_tuning | default(testbed_tuning) | default('report') }}"
    defaults: "{{ __bios_report if testbed_plan.rdma | default(true) else {} }}"
    settings: "{{ bios_settings }}"
    attributes: "{{ bios_attributes }}"
    vendors: "{{ query('ansible.builtin.file', *__bios_vendor_files) | map('from_yaml') }}"
    check_registry: "{{ bios_check_registry }}"
    vendor: "{{ bios_vendor }}"
    map: "{{ bios_map }}"
    syscfg: "{{ bios_syscfg }}"
    bmc: "{{ __bios_reading.bmc if bios_bmc else omit }}"
    ddio: "{{ __bios_ddio | default(omit) }}"
  register: bios_found
