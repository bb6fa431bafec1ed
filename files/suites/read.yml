---
# Figures 1 to 10 of Intel's RPMA Performance Report (August 2021), with its numbering and its line labels.
name: read
title: Read from PMem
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
  # The iteration counts are those that Intel used, for about 60 s a point at 100 Gb/s.
  ib_read_lat:
    tool: perftest
    color: black
    parameters: { test: ib_read_lat }
    state: { ddio: "on" }
    table:
      lat:
        256: { iterations: 27678723 }
        1KiB: { iterations: 27678723 }
        4KiB: { iterations: 20255739 }
        8KiB: { iterations: 16778088 }
        16KiB: { iterations: 11423082 }
        32KiB: { iterations: 8138946 }
        64KiB: { iterations: 6002473 }
        128KiB: { iterations: 3600000 }
        256KiB: { iterations: 2100000 }
  ib_read_bw:
    tool: perftest
    color: black
    parameters: { test: ib_read_bw }
    state: { ddio: "on" }
    table:
      bw-bs:
        256: { iterations: 48336720 }
        1KiB: { iterations: 48336720 }
        4KiB: { iterations: 34951167 }
        8KiB: { iterations: 24475088 }
        16KiB: { iterations: 23630690 }
        32KiB: { iterations: 8299603 }
        64KiB: { iterations: 5001135 }
        128KiB: { iterations: 4800000 }
        256KiB: { iterations: 2600000 }
      # Threads are queue pairs here, and the report stops at 12. One of them is the 4KiB point above.
      bw-th:
        1: { iterations: 34951167 }
        2: { iterations: 32344690 }
        4: { iterations: 61246542 }
        8: { iterations: 89456698 }
        12: { iterations: 89591370 }
  read-dram-seq:
    tool: fio
    color: blue
    parameters: { method: apm, memory: dram, rw: read }
    state: { ddio: "on" }
  read-dram-rand:
    tool: fio
    color: sky
    parameters: { method: apm, memory: dram, rw: randread }
    state: { ddio: "on" }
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

headlines:
  - { title: Read from PMem, series: read-pmem-rand, sweep: lat, at: 4KiB, metric: lat_avg }
  - { title: Read from PMem, series: read-pmem-rand, sweep: bw-th, metric: bw_avg }

figures:
  - number: 1
    title: Mean latency, librpma against perftest from DRAM
    sweep: lat
    metric: lat_avg
    lines: &against_ib_read_lat
      - { label: ib_read_lat, series: ib_read_lat, baseline: true }
      - { label: rpma_read() rand, series: read-dram-rand }
      - { label: rpma_read() seq, series: read-dram-seq }
  - number: 2
    title: 99.9th percentile latency, librpma against perftest from DRAM
    sweep: lat
    metric: lat_pctl_99.9
    lines: *against_ib_read_lat
  - number: 3
    title: 99.99th percentile latency, librpma from DRAM
    sweep: lat
    metric: lat_pctl_99.99
    lines:
      - { label: rpma_read() rand, series: read-dram-rand }
      - { label: rpma_read() seq, series: read-dram-seq }
  - number: 4
    title: Mean latency, reads from DRAM and PMem
    sweep: lat
    metric: lat_avg
    lines: &dram_and_pmem
      - { label: DRAM rand, series: read-dram-rand }
      - { label: DRAM seq, series: read-dram-seq }
      - { label: PMEM rand, series: read-pmem-rand }
      - { label: PMEM seq, series: read-pmem-seq }
  - number: 5
    title: 99.9th percentile latency, reads from DRAM and PMem
    sweep: lat
    metric: lat_pctl_99.9
    lines: *dram_and_pmem
  - number: 6
    title: 99.99th percentile latency, reads from DRAM and PMem
    sweep: lat
    metric: lat_pctl_99.99
    lines: *dram_and_pmem
  - number: 7
    title: Bandwidth by block size, librpma against perftest from DRAM
    sweep: bw-bs
    metric: bw_avg
    lines: &against_ib_read_bw
      - { label: ib_read_bw, series: ib_read_bw, baseline: true }
      - { label: rpma_read() rand, series: read-dram-rand }
      - { label: rpma_read() seq, series: read-dram-seq }
  - number: 8
    title: Bandwidth by threads, librpma against perftest from DRAM
    sweep: bw-th
    metric: bw_avg
    lines: *against_ib_read_bw
  - number: 9
    title: Bandwidth by block size, reads from DRAM and PMem
    sweep: bw-bs
    metric: bw_avg
    lines: *dram_and_pmem
  - number: 10
    title: Bandwidth by threads, reads from DRAM and PMem
    sweep: bw-th
    metric: bw_avg
    lines: *dram_and_pmem
