---
- name: Check the inputs
  ansible.builtin.import_tasks: check.yml

- name: Build
  ansible.builtin.include_tasks: build.yml
  when: not fio_binary and __fio_pending.changes | length > 0

- name: Verify
  ansible.builtin.import_tasks: verify.yml
  when: not (ansible_check_mode and __fio_pending.changes | default([]))
