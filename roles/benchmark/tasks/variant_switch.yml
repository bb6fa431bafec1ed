---
- name: Set its values
  ansible.builtin.import_role:
    name: rpma.testbed.kernel
    tasks_from: switch
    rolespec_validate: false
  vars:
    kernel_switches: "{{ __benchmark_variant.switches | default({}) }}"

- name: Read back what its own tasks did
  ansible.builtin.shell: "{{ __benchmark_variant.read_back.command }}" # noqa: command-instead-of-shell
  changed_when: false
  register: __benchmark_read_back
  when: __benchmark_variant.tasks is defined

- name: Require that
  ansible.builtin.fail:
    msg: |-
      After the tasks of {{ __benchmark_variant.name }}, its read_back prints {{ __benchmark_read_back.stdout | to_json }}.
      Remedy: Mend the tasks, or the value of `prints`. If they need a reboot, set testbed_allow_reboot=true.
  when: __benchmark_variant.tasks is defined and __benchmark_read_back.stdout | trim != __benchmark_variant.read_back.prints

- name: Note it for both ends
  ansible.builtin.set_fact:
    __benchmark_variants: >-
      {{ dict(__benchmark_ends | zip(__benchmark_ends | map('extract', hostvars)
                                     | map(attribute='kernel_switched.variant', default={}))) }}
