---
numa_interface: "{{ testbed_interface }}"
numa_node: "{{ testbed_numa_node | default('') }}"
numa_needed_bytes: "{{ testbed_plan.needs[inventory_hostname].dram_bytes | default(0) }}"
numa_irqs: "{{ testbed_plan.rdma | default(true) }}"
