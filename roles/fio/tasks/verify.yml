---
- name: Load the librpma engines
  rpma.testbed.fio_info:
    binary: "{{ fio_binary or fio_prefix ~ '/current/bin/fio' }}"
  register: fio_found
