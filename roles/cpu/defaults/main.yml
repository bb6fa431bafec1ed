---
cpu_governor: "{{ 'performance' if testbed_plan.rdma | default(true) else 'unchanged' }}"
cpu_frequency_khz: "{{ 'max' if testbed_plan.rdma | default(true) else 'unchanged' }}"
cpu_idle_states: "{{ ['POLL', 'C1'] if testbed_plan.rdma | default(true) else ['unchanged'] }}"
cpu_kernel_arguments: []
