---
- name: Provide librpmem, rpmemd and the driver
  rpma.testbed.rpmem_build:
    mode: "{{ __testbed_mode | default('apply') }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    prefix: "{{ rpmem_prefix }}"
    driver: "{{ lookup('ansible.builtin.file', 'rpmem-persist.c') }}"
    pmdk: "{{ rpmem_pmdk }}"
    debian_mirror: "{{ rpmem_debian_mirror }}"
  register: rpmem_found
