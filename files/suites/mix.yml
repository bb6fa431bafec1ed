---
# Figures 21 to 30 of Intel's RPMA Performance Report (August 2021), with its numbering and its line labels.
name: mix
title: Mix against PMem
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
  # The pure loads are also in the read and write suites. A run measures them once.
  read-pmem-seq:
    tool: fio
    color: vermilion
    parameters: { method: apm, memory: pmem, rw: read }
    state: { ddio: "off" }
  read-pmem-rand:
    tool: fio
    color: orange
    parameters: { method: apm, memory: pmem, rw: randread }
    state: { ddio: "off" }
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
  mix-seq:
    tool: fio
    color: blue
    parameters: { method: apm, memory: pmem, rw: rw, rwmixread: 70 }
    state: { ddio: "off" }
  mix-rand:
    tool: fio
    color: sky
    parameters: { method: apm, memory: pmem, rw: randrw, rwmixread: 70 }
    state: { ddio: "off" }

headlines:
  - { title: Mix against PMem, series: mix-rand, sweep: bw-th, metric: bw_avg }

figures:
  - number: 21
    title: Mean latency, sequential mix against pure loads
    sweep: lat
    metric: lat_avg
    lines: &sequential
      - { label: rpma_read(), series: read-pmem-seq }
      - { label: APM to PMEM, series: apm-pmem-seq }
      - { label: MIX read, series: mix-seq, direction: read }
      - { label: MIX write, series: mix-seq, direction: write }
      - { label: MIX total, series: mix-seq, direction: total }
  - number: 22
    title: 99.9th percentile latency, sequential mix against pure loads
    sweep: lat
    metric: lat_pctl_99.9
    lines: *sequential
  - number: 23
    title: 99.99th percentile latency, sequential mix against pure loads
    sweep: lat
    metric: lat_pctl_99.99
    lines: *sequential
  - number: 24
    title: Mean latency, random mix against pure loads
    sweep: lat
    metric: lat_avg
    lines: &random
      - { label: rpma_read(), series: read-pmem-rand }
      - { label: APM to PMEM, series: apm-pmem-rand }
      - { label: MIX read, series: mix-rand, direction: read }
      - { label: MIX write, series: mix-rand, direction: write }
      - { label: MIX total, series: mix-rand, direction: total }
  - number: 25
    title: 99.9th percentile latency, random mix against pure loads
    sweep: lat
    metric: lat_pctl_99.9
    lines: *random
  - number: 26
    title: 99.99th percentile latency, random mix against pure loads
    sweep: lat
    metric: lat_pctl_99.99
    lines: *random
  - number: 27
    title: Bandwidth by block size, sequential mix against pure loads
    sweep: bw-bs
    metric: bw_avg
    lines: *sequential
  - number: 28
    title: Bandwidth by threads, sequential mix against pure loads
    sweep: bw-th
    metric: bw_avg
    lines: *sequential
  - number: 29
    title: Bandwidth by block size, random mix against pure loads
    sweep: bw-bs
    metric: bw_avg
    lines: *random
  - number: 30
    title: Bandwidth by threads, random mix against pure loads
    sweep: bw-th
    metric: bw_avg
    lines: *random
