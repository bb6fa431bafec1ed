---
- name: Require a way to cut the power, and to turn it on again
  ansible.builtin.fail:
    msg: |-
      The inventory does not say how to switch this host's power off and on.
      Remedy: Set bios_bmc and its account, or both durability_off_command and durability_on_command.
  when: not __durability_means or (__durability_means == 'commands' and not (durability_off_command and durability_on_command))

- name: Ask whether the power can be cut
  ansible.builtin.include_tasks: switch.yml
  vars:
    __durability_state: ready

- name: Read the delegate's boot id
  ansible.builtin.slurp:
    src: /proc/sys/kernel/random/boot_id
  delegate_to: "{{ __durability_delegate }}"
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ __durability_delegate_python }}"
  register: __durability_boot
  when: __durability_delegate != 'localhost'

- name: Refuse a cut that would hit another machine, or apply someone else's changes
  rpma.testbed.power_check:
    delegate: "{{ __durability_boot.content | default('') | b64decode | trim }}"
    bmc: "{{ __durability_redfish.bmc | default(none) }}"

- name: Export how the power is cut
  ansible.builtin.set_fact:
    durability_means: "{{ __durability_means }}"
