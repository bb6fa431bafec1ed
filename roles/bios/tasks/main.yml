---
- name: Read the BIOS from the BMC
  rpma.testbed.bios_redfish:
    system: "{{ bios_bmc_system }}"
  module_defaults:
    rpma.testbed.bios_redfish: "{{ __bios_bmc_access }}"
  delegate_to: "{{ bios_delegate }}"
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ __bios_delegate_python }}"
  register: __bios_reading
  when: bios_bmc | length > 0

- name: Set the BIOS
  rpma.testbed.bios_settings:
    mode: "{{ __testbed_mode | default('apply') }}"
    settings: "{{ (__bios_report if testbed_plan.rdma | default(true) else {}) | combine(bios_settings) }}"
    attributes: "{{ bios_attributes }}"
    vendors: "{{ query('ansible.builtin.file', *__bios_vendor_files) | map('from_yaml') }}"
    vendor: "{{ bios_vendor }}"
    map: "{{ bios_map }}"
    syscfg: "{{ bios_syscfg }}"
    bmc: "{{ __bios_reading.bmc | default(omit) }}"
    ddio: "{{ __bios_ddio | default(omit) }}"
  register: bios_found

- name: Send the changes to the BMC
  ansible.builtin.include_tasks: send.yml
  when: bios_found.request is defined and not ansible_check_mode
