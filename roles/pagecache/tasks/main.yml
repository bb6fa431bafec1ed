---
- name: Provide the files
  rpma.testbed.pagecache_files:
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    name: "{{ inventory_hostname }}"
    device: "{{ pagecache_device }}"
    allow_erase: "{{ pagecache_allow_erase }}"
    node: "{{ pagecache_node }}"
    jobs_per_cpu: "{{ pagecache_jobs_per_cpu }}"
    memories: "{{ pagecache_memories }}"
    size: "{{ pagecache_size }}"
  register: pagecache_found

- name: Export the directory of the files
  ansible.builtin.set_fact:
    pagecache_state: "{{ pagecache_found.state | default({}) }}"
