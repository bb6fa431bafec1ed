---
- name: See whether the variant's own tasks are due
  ansible.builtin.shell: "{{ __benchmark_variant.read_back.command }}" # noqa: command-instead-of-shell
  changed_when: false
  # Before the tasks, there may be nothing to read.
  failed_when: false
  register: __benchmark_read_back
  when: __benchmark_variant.tasks is defined

- name: Run them
  ansible.builtin.include_tasks: "{{ __benchmark_variant.tasks }}"
  when: __benchmark_variant.tasks is defined and __benchmark_read_back.stdout | trim != __benchmark_variant.read_back.prints

- name: Reboot, unless this boot was made for the same variant and repeat
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: boot
    rolespec_validate: false
  vars:
    kernel_release: >-
      {{ '' if not __benchmark_variant.once | default(false)
         else __benchmark_own_kernel if __benchmark_variant.kernel == 'current' else __benchmark_variant.kernel }}
    kernel_arguments: "{{ __benchmark_variant.arguments | default([]) }}"
  when: __benchmark_occasion != '' and __benchmark_booted_for | default([]) != [__benchmark_occasion, __benchmark_boot_now]

- name: Go back to the default entry for points without a variant
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: leave
    rolespec_validate: false
  when: __benchmark_occasion == '' and __benchmark_booted_for is defined

- name: Switch DDIO again, after any reboot
  ansible.builtin.include_tasks: renew.yml
  when: __benchmark_occasion != '' or __benchmark_booted_for is defined

- name: Note what this boot is for
  ansible.builtin.set_fact:
    __benchmark_booted_for: ["{{ __benchmark_occasion }}", "{{ __benchmark_boot_now }}"]
  when: __benchmark_occasion != ''
