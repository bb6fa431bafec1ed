---
# Where latency takes off. Each series first finds its peak rate, and is then offered shares of it.
name: saturation
title: Latency against load

sweeps:
  load:
    x: offered
    values: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
    smoke: [20, 50, 100]
    parameters: { bs: 4KiB, threads: 4, iodepth: 8, sync: false }
    smoke_parameters: { threads: 1, iodepth: 2 }

series:
  read:
    tool: fio
    color: blue
    parameters: { method: apm, memory: pmem, rw: randread }
  apm:
    tool: fio
    color: purple
    parameters: { method: apm, memory: pmem, rw: randwrite }
    state: { ddio: "off" }
  gpspm:
    tool: fio
    color: orange
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: false }

headlines:
  - { title: Peak of reads, series: read, sweep: load, metric: iops }
  - { title: Peak of APM, series: apm, sweep: load, metric: iops }
  - { title: Peak of GPSPM, series: gpspm, sweep: load, metric: iops }

figures:
  - title: Median latency against the achieved rate
    sweep: load
    x: iops
    metric: lat_pctl_50
    lines: &loads
      - { label: Read, series: read }
      - { label: APM, series: apm }
      - { label: GPSPM, series: gpspm }
  - { title: 99th percentile latency against the achieved rate, sweep: load, x: iops, metric: lat_pctl_99, lines: *loads }
  - title: 99.9th percentile latency against the achieved rate
    sweep: load
    x: iops
    metric: lat_pctl_99.9
    lines: *loads
