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
      when: not ansible_check_mode and bios_found.settings | selectattr('status', 'eq', 'waits for a reboot') | list != []
      block:
        - name: Reboot
          ansible.builtin.reboot:
            reboot_timeout: "{{ testbed_reboot_seconds | default(1800) }}"

        - name: Verify it
          ansible.builtin.include_role:
            name: rpma.testbed.bios
          vars:
            __testbed_mode: "{{ __ddio_bios_mode }}"

- name: Require that it took effect
  rpma.testbed.settings_restored:
    settings: "{{ bios_found.settings }}"
  when: ddio_state == 'restored' and bios_found.settings | length > 0

- name: Read it back
  ansible.builtin.import_tasks: switch.yml
