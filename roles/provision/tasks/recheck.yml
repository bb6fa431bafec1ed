---
- name: Put back what a reboot undid, and read the host
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: reapply

- name: Require that all is as wanted
  rpma.testbed.settings_gate:
    hosts: "{{ {inventory_hostname: provision_found} }}"
    allow_drift: "{{ testbed_allow_drift | default(false) | bool }}"
