---
# Every role once, in the mode __testbed_mode. Builds come first: a source can still fail to compile, and then no
# setting has been touched. The NIC has its interrupts once the link is up.
- name: Provide the builds that the plan needs
  ansible.builtin.include_role:
    name: rpma.testbed.{{ __provision_role }}
  loop: [fio, rpmem]
  loop_control:
    loop_var: __provision_role
  when: __provision_role in __provision_roles

- name: Find the rails
  ansible.builtin.include_role:
    name: rpma.testbed.roce
    tasks_from: locate
    rolespec_validate: false
  when: inventory_hostname in testbed_plan.rails

- name: Describe the system
  rpma.testbed.system_info:
    mode: "{{ __testbed_mode }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ testbed_interface if testbed_plan.linked and not testbed_plan.rails else '' }}"
    rails: "{{ roce_located.rails | default([]) }}"
    slot_maps: "{{ testbed_plan.slot_maps[inventory_hostname] }}"
    in_variant: "{{ __testbed_in_variant | default(false) }}"
    programs: "{{ testbed_plan.programs }}"
    program_modules: "{{ testbed_plan.program_modules }}"
    kernel_features: "{{ testbed_plan.kernel_features }}"
    kernel_modules: "{{ testbed_plan.kernel_modules }}"
  register: __provision_system

- name: Decide whether to set the link up for RDMA
  rpma.testbed.rdma_choice:
    required: "{{ testbed_plan.rdma }}"
    if_offered: "{{ testbed_plan.rdma_if_offered }}"
    soft: "{{ roce_soft | default(false) | bool }}"
    offered: >-
      {{ ansible_play_hosts | map('extract', hostvars, '__provision_system') | map(attribute='offers_rdma', default=false) | list
         if testbed_plan.rdma_if_offered else [] }}
  register: __provision_rdma

- name: Provide the kernels and the devices that the plan needs
  ansible.builtin.include_role:
    name: rpma.testbed.{{ __provision_role }}
  loop: [kernel, pmem, block]
  loop_control:
    loop_var: __provision_role
  when: __provision_role in __provision_roles

- name: Set the BIOS
  ansible.builtin.import_role:
    name: rpma.testbed.bios

- name: Tune the CPUs
  ansible.builtin.import_role:
    name: rpma.testbed.cpu

- name: Set the link up, for RDMA or for IP alone
  ansible.builtin.include_role:
    name: rpma.testbed.roce
    tasks_from: "{{ 'main' if __provision_rdma.wanted else 'ip_only' }}"
  when: testbed_plan.linked

- name: Bind the benchmark to the NIC's NUMA node
  ansible.builtin.import_role:
    name: rpma.testbed.numa
  vars:
    numa_for_rdma: "{{ __provision_rdma.wanted }}"

# The plan switches it per series.
- name: Read DDIO
  ansible.builtin.import_role:
    name: rpma.testbed.ddio
    tasks_from: switch
  vars:
    ddio_state: unchanged
  when: inventory_hostname in testbed_plan.targets

- name: Build the host's record from the roles' results
  rpma.testbed.host_record:
    results: "{{ __provision_results }}"
    linked: "{{ testbed_plan.linked }}"
    needs_pmem: "{{ 'pmem' in __provision_roles }}"
    builds: "{{ testbed_plan.builds }}"
  register: provision_found
