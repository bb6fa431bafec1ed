---
# The three ways to make a remote write durable, side by side. The report has the first and the last.
name: flush
title: APM, native flush and GPSPM

sweeps:
  lat:
    x: bs
    values: [256, 4KiB, 64KiB, 256KiB]
    smoke: [256, 4KiB]
    parameters: { threads: 1, iodepth: 1, sync: true }
  bw-th:
    x: threads
    values: [1, 4, 16]
    smoke: [4]
    parameters: { bs: 4KiB, iodepth: 2, sync: false }

series:
  apm:
    tool: fio
    color: purple
    parameters: { method: apm, memory: pmem, rw: randwrite }
    state: { ddio: "off" }
  # A NIC cannot flush the CPU's cache, so this needs DDIO off as APM does.
  native:
    tool: fio
    color: green
    parameters: { method: native, memory: pmem, rw: randwrite }
    state: { ddio: "off" }
  gpspm-rt:
    tool: fio
    color: sky
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: true }
    state: { ddio: "on" }
  gpspm:
    tool: fio
    color: orange
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: false }
    state: { ddio: "on" }

headlines:
  - { title: APM, series: apm, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: Native flush, series: native, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: GPSPM-RT, series: gpspm-rt, sweep: lat, at: 4KiB, metric: lat_avg }

figures:
  - title: Mean latency by size
    sweep: lat
    metric: lat_avg
    lines: &methods
      - { label: APM, series: apm }
      - { label: Native flush, series: native }
      - { label: GPSPM-RT, series: gpspm-rt }
      - { label: GPSPM, series: gpspm }
  - { title: 99.9th percentile latency by size, sweep: lat, metric: lat_pctl_99.9, lines: *methods }
  - { title: Bandwidth by threads, sweep: bw-th, metric: bw_avg, lines: *methods }
  - { title: The target's CPU time by threads, sweep: bw-th, metric: cpu_target, lines: *methods }
