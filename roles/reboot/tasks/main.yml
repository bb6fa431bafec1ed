---
- name: Decide whether to reboot
  rpma.testbed.reboot_choice:
    settings: "{{ reboot_settings }}"
    consent: "{{ testbed_allow_reboot | default(false) | bool }}"
  register: __reboot_choice

- name: Apply the settings that wait for a reboot
  when: __reboot_choice.due
  block:
    - name: Keep the lease
      ansible.builtin.import_role:
        name: rpma.testbed.lease
        tasks_from: keep

    - name: Reboot
      ansible.builtin.reboot:
        # The default, shutdown, fails on a host without logind.
        reboot_command: systemctl reboot
        reboot_timeout: "{{ testbed_reboot_seconds | default(1800) | rpma.testbed.seconds | int }}"
      register: reboot_done
