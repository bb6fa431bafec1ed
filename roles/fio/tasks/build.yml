---
- name: Prepare to compile
  when: __fio_pending.compiles
  block:
    - name: Install the compiler and libraries
      ansible.builtin.include_role:
        name: rpma.testbed.packages
      vars:
        packages_names: "{{ fio_build_packages + fio_librpma_packages }}"

    - name: Push the sources
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ fio_prefix }}/sources/"
        mode: "0644"
      loop: "{{ fio_fetched.sources.values() | selectattr('archive', 'defined') | map(attribute='archive') }}"

- name: Build fio
  rpma.testbed.fio_build:
    prefix: "{{ fio_prefix }}"
    sources: "{{ fio_fetched.sources }}"
