---
# 1 to N initiators write to one target at the same time. Numbers beyond the inventory's are left out.
name: incast
title: Many initiators on one target
# On emulated hosts the clients start up to half a second apart, and their times must overlap by 95%.
smoke_timing: { runtime: 25 }

sweeps:
  initiators:
    x: initiators
    values: [1, 2, 4, 8, 16, 32, all]
    smoke: [1, all]
    parameters: { bs: 64KiB, threads: 2, iodepth: 4 }
    smoke_parameters: { bs: 16KiB, threads: 1, iodepth: 2 }

series:
  apm:
    tool: fio
    color: purple
    parameters: { method: apm, memory: pmem, rw: write }
    state: { ddio: "off" }
  ib-write:
    tool: perftest
    color: blue
    parameters: { test: ib_write_bw, timed: true }

headlines:
  - { title: APM to PMem, series: apm, sweep: initiators, metric: bw_avg }
  - { title: RDMA writes to DRAM, series: ib-write, sweep: initiators, metric: bw_avg }

figures:
  - title: Bandwidth of all initiators together
    sweep: initiators
    metric: bw_avg
    lines: &both
      - { label: APM to PMem, series: apm }
      - { label: ib_write_bw, series: ib-write }
  - { title: Fairness between the initiators, sweep: initiators, metric: fairness, lines: *both }
  - title: Median latency of all initiators' writes
    sweep: initiators
    metric: lat_pctl_50
    lines: &apm [{ label: APM to PMem, series: apm }]
  - { title: 99th percentile latency of all initiators' writes, sweep: initiators, metric: lat_pctl_99, lines: *apm }
  - { title: 99.9th percentile latency of all initiators' writes, sweep: initiators, metric: lat_pctl_99.9, lines: *apm }
