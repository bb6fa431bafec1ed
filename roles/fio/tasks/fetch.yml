---
- name: Fetch the sources to the control node
  rpma.testbed.fio_sources:
    fio: "{{ fio_source }}"
    librpma: "{{ fio_librpma_source }}"
    cache: "{{ fio_cache_dir }}"
  delegate_to: localhost
  become: false
  register: fio_fetched
