---
- name: Install the tools, and check what only they can see
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: install
  when: provision_found.needs_installing

- name: Stop at what provisioning cannot set, before any setting is changed
  rpma.testbed.settings_gate:
    hosts: "{{ __provision_hosts }}"
    only_by_hand: true
  run_once: true # noqa: run-once[task]
  when: not testbed_allow_drift | default(false) | bool

- name: Stage all that needs a reboot
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: stage
  when: provision_found.needs_staging

- name: List what waits for a reboot
  rpma.testbed.settings_gate:
    hosts: "{{ __provision_hosts }}"
    only_waiting: true
  run_once: true # noqa: run-once[task]
  when: not __provision_may_reboot

- name: Reboot once
  ansible.builtin.include_role:
    name: rpma.testbed.reboot
  vars:
    reboot_settings: "{{ provision_found.settings }}"

- name: Apply the settings that need no reboot
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: apply
