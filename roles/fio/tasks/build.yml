---
- name: Fetch the sources
  ansible.builtin.import_tasks: fetch.yml

- name: Provide the builds
  module_defaults:
    rpma.testbed.fio_build:
      allow_install: "{{ testbed_allow_install | default(true) }}"
      package_names: "{{ testbed_package_names | default({}) }}"
      prefix: "{{ fio_prefix }}"
      sources: "{{ fio_fetched.sources }}"
      engine: "{{ lookup('ansible.builtin.file', 'streams.c') }}"
      builds: "{{ fio_builds }}"
      packages: "{{ fio_build_packages | reject('in', __fio_engine_packages) }}"
      engine_packages: "{{ fio_build_packages | select('in', __fio_engine_packages) + fio_librpma_packages }}"
      debian_mirror: "{{ fio_debian_mirror }}"
  block:
    - name: Compare the sources with the builds on the host
      rpma.testbed.fio_build:
      check_mode: true
      changed_when: false
      register: __fio_pending

    - name: Push the sources
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ fio_prefix }}/sources/"
        mode: "0644"
      loop: "{{ fio_fetched.sources.values() | selectattr('archive', 'defined') | map(attribute='archive') }}"
      when: __fio_pending.compiles and __testbed_mode | default('apply') != 'check'

    - name: Build fio
      rpma.testbed.fio_build:
      register: __fio_built
      when: __fio_pending.changes | length > 0 and __testbed_mode | default('apply') != 'check'

- name: Keep the list of missing packages
  ansible.builtin.set_fact:
    fio_packages_found:
      missing: "{{ __fio_built.missing | default(__fio_pending.missing) }}"
