---
- name: Read the hosts
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: audit

- name: Compare them with the inventory
  rpma.testbed.settings_audit:
    hosts: "{{ __provision_hosts }}"
    file: "{{ testbed_audit_file | default(testbed_plan.settings.results_dir ~ '/audit.json') }}"
  run_once: true # noqa: run-once[task]
