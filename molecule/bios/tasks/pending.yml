---
- name: Ask the BMC what is pending
  ansible.builtin.uri:
    url: https://{{ bios_bmc }}/redfish/v1/Systems/1/Bios/Settings
    user: "{{ bios_bmc_username }}"
    password: "{{ bios_bmc_password }}"
    force_basic_auth: true
    ca_path: "{{ bios_bmc_ca_path }}"
  delegate_to: localhost
  check_mode: false
  register: pending

- name: Compare
  ansible.builtin.assert:
    that: pending.json.Attributes == expected
