---
# The page cache suite's sizing, at a share of the memory that the VMs can write in a moment.
name: by_memory
smoke_repeats: 2
variants:
  baseline: { sysfs: { /sys/kernel/mm/lru_gen/enabled: "n" } }
  mglru: { sysfs: { /sys/kernel/mm/lru_gen/enabled: "y" } }
sweeps:
  access: { x: distribution, values: [random] }
series:
  two-jobs: { tool: fio_cached, parameters: { jobs_per_cpu: 2, memories: 0.25 } }
