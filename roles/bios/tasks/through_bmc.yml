---
- name: Require a community.general that takes the options for the BMC's certificate
  ansible.builtin.fail:
    msg: |-
      Setting a BIOS needs community.general 10.6.0 or later, and this is {{ __bios_general_version }}.
      Remedy: Run `ansible-galaxy collection install --upgrade community.general`.
  when:
    - __testbed_mode | default('apply') not in ['audit', 'reapply'] and testbed_tuning | default('report') != 'none'
    - __bios_general_version != '*' and __bios_general_version is version('10.6.0', '<')

- name: Read the BIOS from the BMC
  rpma.testbed.bios_redfish:
    system: "{{ bios_bmc_system }}"
    registry: true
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
