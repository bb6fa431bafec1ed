---
- name: Start the list
  ansible.builtin.set_fact:
    __provision_restored: []

- name: End what an interrupted run left behind
  rpma.testbed.run_sweep:
  when: not ansible_check_mode

- name: Undo
  ansible.builtin.import_tasks: undo.yml

- name: Apply what needs a reboot
  when: __provision_may_reboot and __provision_restored | selectattr('status', 'eq', 'waits for a reboot') | list != []
  block:
    - name: Reboot once
      ansible.builtin.reboot:
        reboot_timeout: "{{ testbed_reboot_seconds | default(1800) }}"

    - name: Verify
      ansible.builtin.include_tasks: undo.yml

- name: Report
  rpma.testbed.settings_restored:
    settings: "{{ __provision_restored }}"
