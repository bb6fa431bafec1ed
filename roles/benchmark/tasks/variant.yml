---
- name: See whether the variant's own tasks are due
  ansible.builtin.shell: "{{ __benchmark_variant.read_back.command }}" # noqa: command-instead-of-shell
  changed_when: false
  # Before the tasks, there may be nothing to read.
  failed_when: false
  register: __benchmark_read_back
  when: __benchmark_variant.tasks is defined

- name: Run the variant's own tasks
  ansible.builtin.include_tasks: "{{ __benchmark_variant.tasks }}"
  when: __benchmark_variant.tasks is defined and __benchmark_read_back.stdout | trim != __benchmark_variant.read_back.prints

- name: Decide which kernel to boot, if any
  rpma.testbed.run_boot:
    variant: "{{ __benchmark_assignment.variant }}"
    boot_key: "{{ __benchmark_assignment.boot_key }}"
    boot_id: "{{ __benchmark_found.boot_id }}"
    booted: "{{ __benchmark_booted_for | default([]) }}"
    kernel: "{{ __benchmark_own_kernel }}"
  register: __benchmark_next_boot

- name: Reboot into the variant
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: boot
    rolespec_validate: false
  vars:
    kernel_release: "{{ __benchmark_next_boot.kernel }}"
    kernel_arguments: "{{ __benchmark_next_boot.arguments }}"
  when: __benchmark_next_boot.action == 'boot'

- name: Go back to the default boot entry for points without a variant
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: leave
    rolespec_validate: false
  when: __benchmark_next_boot.action == 'leave'

- name: Switch the states again, because a reboot undoes them
  ansible.builtin.include_tasks: renew.yml
  when: __benchmark_next_boot.may_have_rebooted

- name: Note which points this boot is for
  ansible.builtin.set_fact:
    __benchmark_booted_for: ["{{ __benchmark_assignment.boot_key }}", "{{ __benchmark_found.boot_id }}"]
  when: __benchmark_assignment.boot_key != ''

- name: Put back what a reboot of either end has undone
  ansible.builtin.include_tasks: rebooted.yml
  when: __benchmark_going and __benchmark_rebooted

- name: Set the variant's values
  ansible.builtin.include_tasks: variant_switch.yml
  when: __benchmark_going
