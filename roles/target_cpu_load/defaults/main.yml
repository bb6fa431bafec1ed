---
target_cpu_load_cpus: "{{ numa_found.binding.cpus }}"
target_cpu_load_percent: 0
