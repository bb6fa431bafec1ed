---
- name: Check the fio that the inventory names
  ansible.builtin.import_tasks: verify.yml
  when: fio_binary | length > 0

- name: Fetch
  ansible.builtin.import_tasks: fetch.yml
  when: not fio_binary

- name: Compare the sources with the current build
  rpma.testbed.fio_build:
    prefix: "{{ fio_prefix }}"
    sources: "{{ fio_fetched.sources }}"
  check_mode: true
  changed_when: false
  register: __fio_pending
  when: not fio_binary
