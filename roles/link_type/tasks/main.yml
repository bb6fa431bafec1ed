---
- name: Stage the link type
  ansible.builtin.import_tasks: switch.yml

- name: Reboot to apply it
  ansible.builtin.include_role:
    name: rpma.testbed.reboot
  vars:
    reboot_settings: "{{ link_type_found.settings + provision_found.settings | default([]) | selectattr('holds_reboot', 'defined') | list }}"

- name: Read it back after the reboot
  ansible.builtin.include_tasks: switch.yml
  when: reboot_done is not skipped

- name: Require that it is as it was
  rpma.testbed.settings_restored:
    settings: "{{ link_type_found.settings }}"
  when: link_type_state == 'restored' and link_type_found.settings | length > 0
