---
# GPSPM needs the target's CPU for every flush, and APM does not. This shows what a busy target costs each.
name: cpuload
title: Writes to a busy target

sweeps:
  lat:
    x: target_cpu_load
    values: &loads [0, 25, 50, 75, 99]
    smoke: &few [0, 75]
    parameters: { bs: 4KiB, threads: 1, iodepth: 1, sync: true }
  bw:
    x: target_cpu_load
    values: *loads
    smoke: *few
    parameters: { bs: 64KiB, threads: 4, iodepth: 2, sync: false }
    smoke_parameters: { threads: 1 }

series:
  apm:
    tool: fio
    color: purple
    parameters: { method: apm, memory: pmem, rw: randwrite }
    state: { ddio: "off" }
  gpspm-rt:
    tool: fio
    color: sky
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: true }
  gpspm:
    tool: fio
    color: orange
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: false }

figures:
  - title: Mean latency of 4 KiB writes
    sweep: lat
    metric: lat_avg
    lines: &methods
      - { label: APM, series: apm }
      - { label: GPSPM-RT, series: gpspm-rt }
      - { label: GPSPM, series: gpspm }
  - { title: 99.9th percentile latency of 4 KiB writes, sweep: lat, metric: lat_pctl_99.9, lines: *methods }
  - { title: Bandwidth of 64 KiB writes, sweep: bw, metric: bw_avg, lines: *methods }
  - title: The target's CPU time during 64 KiB writes
    sweep: bw
    metric: cpu_target
    note: It includes the background load.
    lines: *methods
