---
- name: Start the list
  ansible.builtin.set_fact:
    __provision_restored: []

- name: End what an interrupted run left behind
  rpma.testbed.run_sweep:
  when: not ansible_check_mode

- name: Undo
  ansible.builtin.import_tasks: undo.yml

- name: Reboot once
  ansible.builtin.include_role:
    name: rpma.testbed.reboot
  vars:
    reboot_settings: "{{ __provision_restored }}"

- name: Verify
  ansible.builtin.include_tasks: undo.yml
  when: reboot_done is not skipped

- name: Report
  rpma.testbed.settings_restored:
    settings: "{{ __provision_restored }}"
