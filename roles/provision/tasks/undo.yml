---
- name: Put the settings back
  rpma.testbed.settings_restore:
    mode: restore
    allow_erase: "{{ pmem_allow_erase | default(testbed_allow_erase) | default([]) }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface | default(false) }}"
  register: __provision_undone

- name: Put the BIOS back
  ansible.builtin.include_role:
    name: rpma.testbed.bios
  vars:
    __testbed_mode: restore

- name: Add to the list of restored settings
  ansible.builtin.set_fact:
    __provision_restored: "{{ __provision_restored + __provision_undone.settings + bios_found.settings }}"
