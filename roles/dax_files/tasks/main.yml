---
- name: Mount the file system
  rpma.testbed.dax_mount:
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    name: "{{ inventory_hostname }}"
    device: "{{ dax_files_device }}"
    allow_erase: "{{ testbed_allow_erase | default([]) }}"
  register: dax_files_found
