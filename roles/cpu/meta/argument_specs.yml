---
argument_specs:
  main:
    short_description: Set the CPUs' governor, frequency and idle states, and the kernel's arguments
    description: Exports C(cpu_found). V(unchanged) leaves a setting alone. Kernel arguments wait for a reboot.
    options:
      cpu_governor:
        description: The cpufreq governor.
        type: str
        default: performance
      cpu_frequency_khz:
        description: The least and the greatest frequency alike. V(max) is the highest on offer.
        type: raw
        default: max
      cpu_idle_states:
        description: The idle states that stay enabled.
        type: list
        elements: str
        default: [POLL, C1]
      cpu_kernel_arguments:
        description: Arguments that the kernel must have, such as C(intel_pstate=disable).
        type: list
        elements: str
        default: []
