---
numa_interface: "{{ roce_located.interface | default(testbed_interface | default('')) }}"
numa_node: >-
  {{ testbed_numa_node | default('' if testbed_plan.linked | default(true) else pmem_found.pmem.node | default('')) }}
numa_needed_bytes: "{{ testbed_plan.needs[inventory_hostname].dram_bytes | default(0) }}"
numa_irqs: "{{ numa_for_rdma }}"
numa_for_rdma: true
