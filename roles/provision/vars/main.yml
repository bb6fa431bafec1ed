---
__provision_hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'provision_found'))) }}"
__provision_results:
  - "{{ fio_packages_found | default({}) }}"
  - "{{ fio_found }}"
  - "{{ rpmem_found }}"
  - "{{ __provision_system }}"
  - "{{ kernel_found }}"
  - "{{ pmem_found }}"
  - "{{ block_found }}"
  - "{{ bios_found }}"
  - "{{ cpu_found }}"
  - "{{ roce_found }}"
  - "{{ roce_reached }}"
  - "{{ __provision_link }}"
  - "{{ numa_found }}"
  - "{{ ddio_found }}"
__provision_needs_pmem: >-
  {{ ['pmem_bytes', 'block_bytes', 'block_memories'] | map('extract', testbed_plan.needs[inventory_hostname]) | sum > 0 }}
__provision_may_reboot: "{{ testbed_allow_reboot | default(false) | bool and not ansible_check_mode }}"
