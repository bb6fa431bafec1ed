---
- name: Require consent
  ansible.builtin.fail:
    msg: |-
      Booting a variant takes a reboot.
      Remedy: Set testbed_allow_reboot=true.
  when: not testbed_allow_reboot | default(false) | bool

- name: Prepare the next boot
  rpma.testbed.kernel_variant:
    step: arm
    kernel: "{{ kernel_release }}"
    arguments: "{{ kernel_arguments }}"
  register: __kernel_armed

- name: Boot the prepared entry
  block:
    - name: Reboot
      ansible.builtin.include_role:
        name: rpma.testbed.reboot
      vars:
        reboot_settings: >-
          {{ __kernel_armed.settings + provision_found.settings | default([]) | selectattr('holds_reboot', 'defined') | list }}
  rescue:
    - name: Say what to do about a host that is gone
      ansible.builtin.fail:
        msg: |-
          The reboot into {{ kernel_release or 'the default entry' }} failed: {{ ansible_failed_result.msg }}
          Remedy: If the host is down, reset it: it boots its default entry. Then resume the run.

- name: Confirm what is running
  rpma.testbed.kernel_variant:
    step: confirm
    kernel: "{{ kernel_release }}"
    mark: "{{ __kernel_armed.mark }}"
  when: not ansible_check_mode
