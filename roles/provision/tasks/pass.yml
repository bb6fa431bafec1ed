---
# Every role once, in the mode __testbed_mode. Builds come first: a source can still fail to compile, and then no
# setting has been touched. The NIC has its interrupts once the link is up.
- name: Go through fio
  ansible.builtin.import_role:
    name: rpma.testbed.fio
  when: testbed_plan.builds | select('match', 'fio') | list != []

- name: Go through rpmem
  ansible.builtin.import_role:
    name: rpma.testbed.rpmem
  when: "'rpmem' in testbed_plan.builds"

- name: Describe the system
  rpma.testbed.system_info:
    mode: "{{ __testbed_mode }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ testbed_interface if testbed_plan.linked else '' }}"
    slot_maps: "{{ testbed_plan.slot_maps[inventory_hostname] }}"
    in_variant: "{{ __testbed_in_variant | default(false) }}"
    programs: "{{ testbed_plan.programs }}"
    program_modules: "{{ testbed_plan.program_modules }}"
    kernel_features: "{{ testbed_plan.kernel_features }}"
    kernel_modules: "{{ testbed_plan.kernel_modules }}"
  register: __provision_system

- name: Decide on RDMA, where the plan can do without
  ansible.builtin.set_fact:
    __testbed_rdma: >- # noqa: var-naming[no-role-prefix]
      {{ testbed_plan.rdma or testbed_plan.rdma_if_offered and (roce_soft | default(false) | bool
         or ansible_play_hosts | map('extract', hostvars, '__provision_system') | map(attribute='offers_rdma', default=false) is all) }}

- name: Go through kernel
  ansible.builtin.import_role:
    name: rpma.testbed.kernel
  when: testbed_plan.variants[inventory_hostname] != [] and not __testbed_in_variant | default(false)

- name: Go through pmem
  ansible.builtin.import_role:
    name: rpma.testbed.pmem
  when: __provision_needs_pmem

- name: Go through block
  ansible.builtin.import_role:
    name: rpma.testbed.block
  when: testbed_plan.devices[inventory_hostname] != {}

- name: Go through bios
  ansible.builtin.import_role:
    name: rpma.testbed.bios

- name: Go through cpu
  ansible.builtin.import_role:
    name: rpma.testbed.cpu

- name: Go through roce
  ansible.builtin.import_role:
    name: rpma.testbed.roce
  when: __testbed_rdma

- name: Bring the link up
  rpma.testbed.ip_link:
    mode: "{{ __testbed_mode }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ roce_interface }}"
    address: "{{ roce_address }}"
    peers: "{{ roce_peers | map('extract', hostvars, 'testbed_address') }}"
    open_firewall: "{{ roce_open_firewall }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface }}"
  register: __provision_link
  when: testbed_plan.linked and not __testbed_rdma

- name: Go through numa
  ansible.builtin.import_role:
    name: rpma.testbed.numa

# The plan switches it per series.
- name: Read DDIO
  ansible.builtin.import_role:
    name: rpma.testbed.ddio
  vars:
    ddio_state: unchanged
  when: inventory_hostname in testbed_plan.targets

- name: Gather the findings
  ansible.builtin.set_fact:
    provision_found:
      settings: "{{ __provision_results | map(attribute='settings', default=[]) | flatten }}"
      missing: "{{ __provision_results | map(attribute='missing', default=[]) | flatten | unique | sort }}"
      lease: "{{ __provision_system.lease | default(none) }}"
      needs:
        link: "{{ testbed_plan.linked }}"
        pmem: "{{ __provision_needs_pmem }}"
        fio: "{{ 'fio' in testbed_plan.builds }}"
        fio_native: "{{ 'fio_native' in testbed_plan.builds }}"
        fio_streams: "{{ 'fio_streams' in testbed_plan.builds }}"
        rpmem: "{{ 'rpmem' in testbed_plan.builds }}"
      facts:
        system: "{{ __provision_system.system | default(none) }}"
        bios: "{{ bios_found.bios | default(none) }}"
        cpu: "{{ cpu_found.cpu | default(none) }}"
        adapter: "{{ roce_found.adapter | default(none) }}"
        link: "{{ roce_found.link | default(__provision_link.link) | default(none) }}"
        numa: "{{ numa_found.binding | default(none) }}"
        fio: "{{ fio_found.fio | default(none) }}"
        fio_native: "{{ fio_found.fio_native | default(none) }}"
        fio_streams: "{{ fio_found.fio_streams | default(none) }}"
        optane: "{{ pmem_found.optane | default(none) }}"
        pmem: "{{ pmem_found.pmem | default(none) }}"
        block: "{{ block_found.block | default(none) }}"
        rpmem: "{{ rpmem_found.rpmem | default(none) }}"
        ddio: "{{ ddio_found.ddio | default(none) }}"
        unavailable: "{{ __provision_results | map(attribute='unavailable', default={}) | list | combine }}"
