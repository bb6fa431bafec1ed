---
- name: Switch DDIO in the BIOS
  vars:
    __bios_ddio: "{{ ddio_state | string }}"
  block:
    - name: Stage it
      ansible.builtin.include_role:
        name: rpma.testbed.bios
      vars:
        __testbed_mode: "{{ __ddio_bios_mode }}"

    - name: Apply it
      ansible.builtin.include_role:
        name: rpma.testbed.reboot
      vars:
        reboot_settings: "{{ bios_found.settings }}"

    - name: Verify it
      ansible.builtin.include_role:
        name: rpma.testbed.bios
      vars:
        __testbed_mode: "{{ __ddio_bios_mode }}"
      when: reboot_done is not skipped

- name: Require that it took effect
  rpma.testbed.settings_restored:
    settings: "{{ bios_found.settings }}"
  when: ddio_state == 'restored' and bios_found.settings | length > 0

- name: Read it back
  ansible.builtin.import_tasks: switch.yml
