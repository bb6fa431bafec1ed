---
- name: Turn the power on
  ansible.builtin.import_tasks: switch.yml
  vars:
    __durability_state: "on"

- name: Wait for the boot
  ansible.builtin.wait_for_connection:
    timeout: "{{ testbed_reboot_seconds | default(1800) | rpma.testbed.seconds | int }}"

- name: Note that the host is on
  rpma.testbed.power_record:
    state: "on"
    directory: "{{ __durability_records }}"
