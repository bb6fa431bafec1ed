---
# Figures 11 to 20 of Intel's RPMA Performance Report (August 2021), with its numbering and its line labels.
name: write
title: Write to PMem
reference: rpma-2021-08-clx

sweeps:
  lat:
    x: bs
    values: &block_sizes [256, 1KiB, 4KiB, 8KiB, 16KiB, 32KiB, 64KiB, 128KiB, 256KiB]
    smoke: [256, 4KiB]
    parameters: { threads: 1, iodepth: 1, sync: true }
  bw-bs:
    x: bs
    values: *block_sizes
    smoke: [4KiB, 64KiB]
    parameters: { threads: 1, iodepth: 2, sync: false }
  bw-th:
    x: threads
    values: [1, 2, 4, 8, 12, 16, 32, 64]
    smoke: [1, 2]
    parameters: { bs: 4KiB, iodepth: 2, sync: false }

series:
  apm-dram-seq:
    tool: fio
    color: black
    parameters: { method: apm, memory: dram, rw: write }
    state: { ddio: "on" }
  apm-dram-rand:
    tool: fio
    color: gray
    parameters: { method: apm, memory: dram, rw: randwrite }
    state: { ddio: "on" }
  apm-pmem-seq:
    tool: fio
    color: green
    parameters: { method: apm, memory: pmem, rw: write }
    state: { ddio: "off" }
  apm-pmem-rand:
    tool: fio
    color: purple
    parameters: { method: apm, memory: pmem, rw: randwrite }
    state: { ddio: "off" }
  gpspm-rt-seq:
    tool: fio
    color: blue
    parameters: { method: gpspm, memory: pmem, rw: write, busy_wait_polling: true }
    state: { ddio: "on" }
  gpspm-rt-rand:
    tool: fio
    color: sky
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: true }
    state: { ddio: "on" }
  gpspm-seq:
    tool: fio
    color: vermilion
    parameters: { method: gpspm, memory: pmem, rw: write, busy_wait_polling: false }
    state: { ddio: "on" }
  gpspm-rand:
    tool: fio
    color: orange
    parameters: { method: gpspm, memory: pmem, rw: randwrite, busy_wait_polling: false }
    state: { ddio: "on" }

headlines:
  - { title: APM write to PMem, series: apm-pmem-rand, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: GPSPM write to PMem, series: gpspm-rand, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: APM write to PMem, series: apm-pmem-seq, sweep: bw-th, metric: bw_avg }

figures:
  - number: 11
    title: Mean latency, APM to DRAM and PMem
    sweep: lat
    metric: lat_avg
    lines: &dram_and_pmem
      - { label: DRAM rand, series: apm-dram-rand }
      - { label: DRAM seq, series: apm-dram-seq }
      - { label: PMEM rand, series: apm-pmem-rand }
      - { label: PMEM seq, series: apm-pmem-seq }
  - number: 12
    title: 99.9th percentile latency, APM to DRAM and PMem
    sweep: lat
    metric: lat_pctl_99.9
    lines: *dram_and_pmem
  - number: 13
    title: 99.99th percentile latency, APM to DRAM and PMem
    sweep: lat
    metric: lat_pctl_99.99
    lines: *dram_and_pmem
  - number: 14
    title: Mean latency, APM against GPSPM
    sweep: lat
    metric: lat_avg
    lines: &methods
      - { label: APM rand, series: apm-pmem-rand }
      - { label: APM seq, series: apm-pmem-seq }
      - { label: GPSPM-RT rand, series: gpspm-rt-rand }
      - { label: GPSPM-RT seq, series: gpspm-rt-seq }
      - { label: GPSPM rand, series: gpspm-rand }
      - { label: GPSPM seq, series: gpspm-seq }
  - number: 15
    title: 99.9th percentile latency, APM against GPSPM
    sweep: lat
    metric: lat_pctl_99.9
    lines: *methods
  - number: 16
    title: 99.99th percentile latency, APM against GPSPM
    sweep: lat
    metric: lat_pctl_99.99
    lines: *methods
  - number: 17
    title: Bandwidth by block size, APM to DRAM and PMem
    sweep: bw-bs
    metric: bw_avg
    lines: *dram_and_pmem
  - number: 18
    title: Bandwidth by threads, APM to DRAM and PMem
    sweep: bw-th
    metric: bw_avg
    lines: *dram_and_pmem
  - number: 19
    title: Bandwidth by block size, APM against GPSPM
    sweep: bw-bs
    metric: bw_avg
    lines: *methods
  - number: 20
    title: Bandwidth by threads, APM against GPSPM
    sweep: bw-th
    metric: bw_avg
    lines: *methods
