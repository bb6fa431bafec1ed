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

- name: Decide on the host
  ansible.builtin.import_tasks: set.yml

- name: Send the changes to the BMC
  ansible.builtin.include_tasks: send.yml
  when: bios_found.request is defined and not ansible_check_mode
