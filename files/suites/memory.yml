---
# The local latency from which M. Strassmaier, "Low-Latency Replication with Remote Persistent Memory", SDC 2019, starts.
name: memory
title: A host's own memory
timing: { ramp: 2, runtime: 10 }
adaptive: true

sweeps:
  kind:
    x: memory
    values: &kinds [near, far, pmem, cxl]
    smoke: *kinds

series:
  load: { tool: memory_latency, color: blue, parameters: { rw: read } }
  store-flush: { tool: memory_latency, color: vermilion, parameters: { rw: write } }
  read-bandwidth: { tool: fio_memory, color: blue, parameters: { rw: read }, smoke_parameters: { threads: 1 } }
  write-bandwidth: { tool: fio_memory, color: vermilion, parameters: { rw: write }, smoke_parameters: { threads: 1 } }

figures:
  - title: Latency
    metric: lat_avg
    kind: bars
    lines:
      - { label: Dependent load, series: load }
      - { label: Store and flush, series: store-flush }
  - title: Bandwidth
    metric: bw_avg
    kind: bars
    lines: &bandwidths
      - { label: Read, series: read-bandwidth }
      - { label: Write, series: write-bandwidth }
  - title: The same bandwidth, by a second program
    metric: bw_second
    kind: bars
    lines: *bandwidths
    note: It copies the same blocks of the same pages for a second, straight after fio. Doubt a number on which the two disagree.

headlines:
  - { title: A load from near DRAM, series: load, metric: lat_avg, at: near }
  - { title: A load from PMem, series: load, metric: lat_avg, at: pmem }
  - { title: Reading PMem, series: read-bandwidth, metric: bw_avg, at: pmem }
