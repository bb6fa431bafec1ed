---
- name: Prepare for the default entry
  rpma.testbed.kernel_variant:
    step: leave
  register: __kernel_left

- name: Reboot into the default entry
  ansible.builtin.include_role:
    name: rpma.testbed.reboot
  vars:
    reboot_settings: >-
      {{ __kernel_left.settings + provision_found.settings | default([]) | selectattr('holds_reboot', 'defined') | list }}
