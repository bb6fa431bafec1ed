---
- name: Keep the host's record for the manifest
  ansible.builtin.set_fact:
    __benchmark_host: "{{ provision_found.facts | combine({'audit': {'settings': provision_found.settings}}) }}"
    __benchmark_boot: "{{ numa_found.boot_id }}"
    __benchmark_halt: ""
