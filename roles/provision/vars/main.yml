---
__provision_hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'provision_found'))) }}"
# The roles that only some plans need. A host that runs a variant has had its kernels checked.
__provision_roles: "{{ testbed_plan.roles[inventory_hostname] | difference(['kernel'] if __testbed_in_variant | default(false) else []) }}"
# A role that was left out may have a result from an earlier pass.
__provision_results:
  - "{{ fio_packages_found | default({}) if 'fio' in __provision_roles else {} }}"
  - "{{ fio_found if 'fio' in __provision_roles else {} }}"
  - "{{ rpmem_found if 'rpmem' in __provision_roles else {} }}"
  - "{{ {'settings': roce_located.settings, 'rails': roce_located.rails} if testbed_plan.rails else {} }}"
  - "{{ __provision_system }}"
  - "{{ kernel_found if 'kernel' in __provision_roles else {} }}"
  - "{{ pmem_found if 'pmem' in __provision_roles else {} }}"
  - "{{ block_found if 'block' in __provision_roles else {} }}"
  - "{{ bios_found }}"
  - "{{ cpu_found }}"
  - "{{ roce_found if testbed_plan.linked else {} }}"
  - "{{ roce_reached if __provision_rdma.wanted else {} }}"
  - "{{ numa_found }}"
  - "{{ ddio_found }}"
__provision_may_reboot: "{{ testbed_allow_reboot | default(false) | bool and not ansible_check_mode }}"
