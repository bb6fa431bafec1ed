---
- name: Provide a build
  ansible.builtin.include_tasks: build.yml
  when: not fio_binary and __testbed_mode | default('apply') not in ['audit', 'reapply']

- name: Load the librpma engines, unless the build is still to come
  rpma.testbed.fio_info:
    mode: "{{ __testbed_mode | default('apply') }}"
    binary: "{{ fio_binary or fio_prefix ~ '/current/bin/fio' }}"
  register: fio_found
  when: fio_binary | length > 0 or not (__fio_dry and __fio_pending.changes | default([]))
