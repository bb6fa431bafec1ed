---
- name: Compile the probe
  rpma.testbed.memory_probe:
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    source: "{{ lookup('ansible.builtin.file', 'memory-probe.c') }}"
  register: memory_found
