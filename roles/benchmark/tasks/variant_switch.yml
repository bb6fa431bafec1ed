---
- name: Set the variant's values in /sys and /proc/sys
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: switch
    rolespec_validate: false
  vars:
    kernel_switches: "{{ __benchmark_variant.switches | default({}) }}"
    __kernel_swap: "{{ __benchmark_variant.swap | default(true) }}"

- name: Read back what the variant's own tasks did
  ansible.builtin.shell: "{{ __benchmark_variant.read_back.command }}" # noqa: command-instead-of-shell
  changed_when: false
  register: __benchmark_read_back
  when: __benchmark_variant.tasks is defined

- name: Stop if the variant's own tasks had no effect
  ansible.builtin.fail:
    msg: |-
      After the tasks of {{ __benchmark_variant.name }}, its read_back prints {{ __benchmark_read_back.stdout | to_json }}.
      Remedy: Mend the tasks, or the value of `prints`. If they need a reboot, set testbed_allow_reboot=true.
  when: __benchmark_variant.tasks is defined and __benchmark_read_back.stdout | trim != __benchmark_variant.read_back.prints

- name: Keep what was read back of the variant
  ansible.builtin.set_fact:
    __benchmark_found:
      states: "{{ __benchmark_entered | combine({'variant': kernel_switched.variant}) }}"
      boot_id: "{{ __benchmark_found.boot_id }}"
