---
pmem_interface: "{{ roce_located.interface | default(testbed_interface | default('')) }}"
pmem_node: "{{ testbed_numa_node | default('') }}"
pmem_namespaces:
  - name: rpma-devdax
    mode: devdax
pmem_needed_bytes: "{{ testbed_plan.needs[inventory_hostname].pmem_bytes | default(0) }}"
pmem_block_bytes: "{{ testbed_plan.needs[inventory_hostname].block_bytes | default(0) }}"
pmem_block_memories: "{{ testbed_plan.needs[inventory_hostname].block_memories | default(0) }}"
pmem_region: "{{ testbed_pmem_region | default('') }}"
pmem_device: ""
pmem_memmap: false
pmem_ipmctl: auto
pmem_interleave: true
pmem_allow_erase: "{{ testbed_allow_erase | default([]) }}"
