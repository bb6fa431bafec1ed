---
- name: Provide the builds
  ansible.builtin.include_tasks: build.yml
  when: not fio_binary and __testbed_mode | default('apply') not in ['audit', 'reapply']

- name: Describe the builds and load their engines, unless they are still to come
  rpma.testbed.fio_info:
    mode: "{{ __testbed_mode | default('apply') }}"
    binary: "{{ fio_binary or omit }}"
    prefix: "{{ fio_prefix }}"
    builds: "{{ fio_builds }}"
  register: fio_found
  when: fio_binary | length > 0 or not (__fio_dry and __fio_pending.changes | default([]))
