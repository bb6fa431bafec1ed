---
# After S. Zhai, "Fio / pmem benchmark with MGLRU", linux-kernel, January 2022.
name: pagecache
title: Buffered reads from PMem, beyond the page cache
repeats: 10
smoke_repeats: 2
timing: { ramp: 1200, runtime: 600 }

variants:
  baseline: { sysfs: { /sys/kernel/mm/lru_gen/enabled: "n" } }
  mglru: { sysfs: { /sys/kernel/mm/lru_gen/enabled: "y" } }

sweeps:
  access:
    x: distribution
    values: &all [random, "zipf:0.8", "normal:40"]
    smoke: *all
    smoke_parameters: { size: 32MiB }

series:
  one-job: { tool: fio_cached, parameters: { jobs_per_cpu: 1 } }
  two-jobs: { tool: fio_cached, parameters: { jobs_per_cpu: 2 } }
  three-jobs: { tool: fio_cached, optional: true, parameters: { jobs_per_cpu: 3 } }
  four-jobs: { tool: fio_cached, optional: true, parameters: { jobs_per_cpu: 4 } }

figures:
  - title: Throughput
    sweep: access
    metric: bw_avg
    kind: bars
    lines: &jobs
      - { label: 1 job per CPU, series: one-job }
      - { label: 2 jobs per CPU, series: two-jobs }
      - { label: 3 jobs per CPU, series: three-jobs }
      - { label: 4 jobs per CPU, series: four-jobs }
  - { title: 99th percentile latency, sweep: access, metric: lat_pctl_99, kind: bars, lines: *jobs }
  - { title: "kswapd's CPU time", sweep: access, metric: cpu_kswapd, kind: bars, lines: *jobs }
  - { title: Pages that kswapd scanned, sweep: access, metric: pgscan_kswapd, kind: bars, lines: *jobs }
  - { title: Pages that the readers had to scan, sweep: access, metric: pgscan_direct, kind: bars, lines: *jobs }

tables:
  - { title: "Throughput, variant against variant", kind: variants, sweep: access, metric: bw_avg, unit: MiB/s, lines: *jobs }
  - { title: "Throughput, 1 job per CPU against more", kind: series, sweep: access, metric: bw_avg, unit: MiB/s, lines: *jobs }
  - { title: "99th percentile, variant against variant", kind: variants, sweep: access, metric: lat_pctl_99, lines: *jobs }
  - { title: "99th percentile, 1 job per CPU against more", kind: series, sweep: access, metric: lat_pctl_99, lines: *jobs }

headlines:
  - { title: Uniform reads, series: one-job, sweep: access, metric: bw_avg, at: random }
