---
- name: Apply what waits for a reboot
  when:
    - testbed_allow_reboot | default(false) | bool
    - not ansible_check_mode
    - reboot_settings | selectattr('status', 'eq', 'waits for a reboot') | list != []
  block:
    - name: Leave other people's pending changes to them
      ansible.builtin.fail:
        msg: |-
          A reboot would apply {{ item.setting }}: {{ item.found }}.
          Remedy: {{ item.remedy }}
      loop: "{{ reboot_settings | selectattr('holds_reboot', 'defined') }}"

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
