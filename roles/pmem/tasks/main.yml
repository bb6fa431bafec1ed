---
- name: Find the rails, unless another role has
  ansible.builtin.include_role:
    name: rpma.testbed.roce
    tasks_from: locate
    rolespec_validate: false
  when: testbed_rails is defined and roce_located is not defined and __testbed_mode is not defined

- name: Provide the memory to measure
  rpma.testbed.pmem_device:
    mode: "{{ __testbed_mode | default('apply') }}"
    tuning: "{{ testbed_tuning | default('report') }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ pmem_interface }}"
    node: "{{ pmem_node }}"
    namespaces: "{{ pmem_namespaces }}"
    needed_bytes: "{{ pmem_needed_bytes }}"
    block_bytes: "{{ pmem_block_bytes }}"
    block_memories: "{{ pmem_block_memories }}"
    region: "{{ pmem_region }}"
    device: "{{ pmem_device }}"
    memmap: "{{ pmem_memmap }}"
    ipmctl: "{{ omit if pmem_ipmctl == 'auto' else pmem_ipmctl }}"
    interleave: "{{ pmem_interleave }}"
    allow_erase: "{{ pmem_allow_erase }}"
  register: pmem_found
