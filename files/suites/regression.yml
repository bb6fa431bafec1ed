---
# Ten minutes that say whether a change matters: each way to PMem, by its latency and under load. Compare two runs.
name: regression
title: Regression check
repeats: 5
timing: { ramp: 1, runtime: 6 }
adaptive: true

sweeps:
  lat:
    x: bs
    values: [4KiB, 64KiB]
    parameters: { threads: 1, iodepth: 1, sync: true }
  bw-th:
    x: threads
    values: [4]
    parameters: { bs: 4KiB, iodepth: 2, sync: false }

series:
  read-dram-rand:
    tool: fio
    color: gray
    parameters: { method: apm, memory: dram, rw: randread }
    state: { ddio: "on" }
  gpspm-rt-rand:
    tool: fio
    color: sky
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: true }
    state: { ddio: "on" }
  read-pmem-rand:
    tool: fio
    color: orange
    parameters: { method: apm, memory: pmem, rw: randread }
    state: { ddio: "off" }
  apm-pmem-rand:
    tool: fio
    color: purple
    parameters: { method: apm, memory: pmem, rw: randwrite }
    state: { ddio: "off" }

headlines:
  - { title: Read from PMem, series: read-pmem-rand, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: APM write to PMem, series: apm-pmem-rand, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: GPSPM write to PMem, series: gpspm-rt-rand, sweep: lat, at: 4KiB, metric: lat_avg }

figures:
  - title: Mean latency
    kind: bars
    sweep: lat
    metric: lat_avg
    lines: &all
      - { label: Read DRAM, series: read-dram-rand }
      - { label: Read PMem, series: read-pmem-rand }
      - { label: APM, series: apm-pmem-rand }
      - { label: GPSPM-RT, series: gpspm-rt-rand }
  - { title: 99.9th percentile latency, kind: bars, sweep: lat, metric: lat_pctl_99.9, lines: *all }
  - { title: Bandwidth with four threads, kind: bars, sweep: bw-th, metric: bw_avg, lines: *all }
