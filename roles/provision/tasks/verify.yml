---
- name: Put back what a reboot undid, and read the hosts
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: reapply

- name: Require that all is as wanted
  rpma.testbed.settings_gate:
    hosts: "{{ __provision_hosts }}"
    allow_drift: "{{ testbed_allow_drift | default(false) | bool }}"
  run_once: true # noqa: run-once[task]
