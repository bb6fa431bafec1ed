---
- name: Switch DDIO in the BIOS
  vars:
    __bios_ddio: "{{ ddio_state | string }}"
    __bios_tuning: "{{ __ddio_tuning }}"
  block:
    - name: Stage the BIOS attribute
      ansible.builtin.include_role:
        name: rpma.testbed.bios
      vars:
        __testbed_mode: "{{ __ddio_bios_mode }}"

    - name: Reboot to apply the attribute
      ansible.builtin.include_role:
        name: rpma.testbed.reboot
      vars:
        reboot_settings: "{{ bios_found.settings }}"

    - name: Verify the attribute after the reboot
      ansible.builtin.include_role:
        name: rpma.testbed.bios
      vars:
        __testbed_mode: "{{ __ddio_bios_mode }}"
      when: reboot_done is not skipped

- name: Require that the attribute is as it was
  rpma.testbed.settings_restored:
    settings: "{{ bios_found.settings }}"
  when: ddio_state == 'restored' and bios_found.settings | length > 0

- name: Read DDIO back
  ansible.builtin.import_tasks: switch.yml
