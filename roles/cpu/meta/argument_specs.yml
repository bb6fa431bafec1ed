---
argument_specs:
  main:
    short_description: Set the CPUs' governor, frequency and idle states, and the kernel's arguments
    description:
      - Exports C(cpu_found). Kernel arguments wait for a reboot.
      - V(unchanged) leaves a setting alone, and is the default for a plan without RDMA.
    examples: |
      - name: Use the performance governor
        hosts: targets
        become: true
        vars:
          cpu_governor: performance
        roles:
          - rpma.testbed.cpu
    options:
      cpu_governor:
        description: The cpufreq governor. By default V(performance).
        type: str
      cpu_frequency_khz:
        description: The least and the greatest frequency alike. By default V(max), the highest on offer.
        type: raw
      cpu_idle_states:
        description: The idle states that stay enabled. By default V(POLL) and V(C1).
        type: list
        elements: str
      cpu_kernel_arguments:
        description: Arguments that the kernel must have, such as C(intel_pstate=disable).
        type: list
        elements: str
        default: []
