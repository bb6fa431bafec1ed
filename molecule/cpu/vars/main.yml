---
tested_role: cpu
refusing_role: cpu
cpu_kernel_arguments: [testbed.probe=1]
