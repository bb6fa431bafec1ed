---
- name: Start the list of restored settings
  ansible.builtin.set_fact:
    __provision_restored: []

- name: End what an interrupted run left behind
  rpma.testbed.run_cleanup:
  when: not ansible_check_mode

- name: Put the settings back
  ansible.builtin.import_tasks: undo.yml

- name: Reboot once
  ansible.builtin.include_role:
    name: rpma.testbed.reboot
  vars:
    reboot_settings: "{{ __provision_restored }}"

- name: Verify the settings after the reboot
  ansible.builtin.include_tasks: undo.yml
  when: reboot_done is not skipped

- name: Print what has been put back
  rpma.testbed.settings_restored:
    settings: "{{ __provision_restored }}"
