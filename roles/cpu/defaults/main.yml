---
cpu_governor: performance
cpu_frequency_khz: max
cpu_idle_states: [POLL, C1]
cpu_kernel_arguments: []
