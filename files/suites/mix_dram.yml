---
# The mix suite for a target without PMem. The report has no such figures.
name: mix_dram
title: Mix against DRAM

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
  # The pure loads are also in the read and write suites. A run measures them once.
  read-dram-seq:
    tool: fio
    color: blue
    parameters: { method: apm, memory: dram, rw: read }
  read-dram-rand:
    tool: fio
    color: sky
    parameters: { method: apm, memory: dram, rw: randread }
  apm-dram-seq:
    tool: fio
    color: black
    parameters: { method: apm, memory: dram, rw: write }
  apm-dram-rand:
    tool: fio
    color: gray
    parameters: { method: apm, memory: dram, rw: randwrite }
  mix-dram-seq:
    tool: fio
    color: green
    parameters: { method: apm, memory: dram, rw: rw, rwmixread: 70 }
  mix-dram-rand:
    tool: fio
    color: purple
    parameters: { method: apm, memory: dram, rw: randrw, rwmixread: 70 }

headlines:
  - { title: Mix against DRAM, series: mix-dram-rand, sweep: bw-th, metric: bw_avg }

figures:
  - title: Mean latency, sequential mix against pure loads
    sweep: lat
    metric: lat_avg
    lines: &sequential
      - { label: rpma_read(), series: read-dram-seq }
      - { label: APM to DRAM, series: apm-dram-seq }
      - { label: MIX read, series: mix-dram-seq, direction: read }
      - { label: MIX write, series: mix-dram-seq, direction: write }
      - { label: MIX total, series: mix-dram-seq, direction: total }
  - title: 99.9th percentile latency, sequential mix against pure loads
    sweep: lat
    metric: lat_pctl_99.9
    lines: *sequential
  - title: Mean latency, random mix against pure loads
    sweep: lat
    metric: lat_avg
    lines: &random
      - { label: rpma_read(), series: read-dram-rand }
      - { label: APM to DRAM, series: apm-dram-rand }
      - { label: MIX read, series: mix-dram-rand, direction: read }
      - { label: MIX write, series: mix-dram-rand, direction: write }
      - { label: MIX total, series: mix-dram-rand, direction: total }
  - title: 99.9th percentile latency, random mix against pure loads
    sweep: lat
    metric: lat_pctl_99.9
    lines: *random
  - title: Bandwidth by block size, sequential mix against pure loads
    sweep: bw-bs
    metric: bw_avg
    lines: *sequential
  - title: Bandwidth by threads, sequential mix against pure loads
    sweep: bw-th
    metric: bw_avg
    lines: *sequential
  - title: Bandwidth by block size, random mix against pure loads
    sweep: bw-bs
    metric: bw_avg
    lines: *random
  - title: Bandwidth by threads, random mix against pure loads
    sweep: bw-th
    metric: bw_avg
    lines: *random
