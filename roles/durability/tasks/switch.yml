---
- name: Work on the delegate
  delegate_to: "{{ __durability_delegate }}"
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ __durability_delegate_python }}"
  block:
    - name: Switch the guest's power
      rpma.testbed.virtual_power:
        state: "{{ __durability_state }}"
        directory: "{{ virtual_testbed_dir }}"
        name: "{{ inventory_hostname }}"
        nvdimm_volatile: "{{ virtual_testbed_nvdimm_volatile | default(false) }}"
      when: __durability_means == 'QEMU'

    - name: Switch the power through the BMC
      rpma.testbed.redfish_power:
        state: "{{ __durability_state }}"
        address: "{{ bios_bmc }}"
        username: "{{ bios_bmc_username | default('') }}"
        password: "{{ bios_bmc_password | default('') }}"
        system: "{{ bios_bmc_system | default('') }}"
        validate_certs: "{{ bios_bmc_validate_certs | default(true) }}"
        ca_path: "{{ bios_bmc_ca_path | default('') or omit }}"
      register: __durability_redfish
      when: __durability_means == 'Redfish'

    - name: Switch the power with the user's command
      ansible.builtin.shell: "{{ durability_on_command if __durability_state == 'on' else durability_off_command }}" # noqa: command-instead-of-shell
      changed_when: true
      when: __durability_means == 'commands' and __durability_state != 'ready'
