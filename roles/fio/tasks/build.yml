---
- name: Fetch
  ansible.builtin.import_tasks: fetch.yml

- name: Compare the sources with the current build
  rpma.testbed.fio_build:
    prefix: "{{ fio_prefix }}"
    sources: "{{ fio_fetched.sources }}"
    engine: "{{ lookup('ansible.builtin.file', 'streams.c') }}"
  check_mode: true
  changed_when: false
  register: __fio_pending

- name: Install the compiler and libraries
  rpma.testbed.packages:
    mode: "{{ __testbed_mode | default('apply') }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    names: "{{ fio_build_packages + fio_librpma_packages }}"
  register: fio_packages_found
  when: __fio_pending.compiles

- name: Build
  when: __fio_pending.changes | length > 0 and __testbed_mode | default('apply') != 'check'
  block:
    - name: Push the sources
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ fio_prefix }}/sources/"
        mode: "0644"
      loop: "{{ fio_fetched.sources.values() | selectattr('archive', 'defined') | map(attribute='archive') }}"
      when: __fio_pending.compiles

    - name: Build fio
      rpma.testbed.fio_build:
        prefix: "{{ fio_prefix }}"
        sources: "{{ fio_fetched.sources }}"
        engine: "{{ lookup('ansible.builtin.file', 'streams.c') }}"
