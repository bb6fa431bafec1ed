---
# The default points of `make tune`: one that waits for each operation, and one that keeps the link busy.
name: tune
title: Latency and bandwidth, for finding the tunings that matter

sweeps:
  size: { x: bs, values: [4KiB] }

series:
  read-latency:
    tool: perftest
    color: blue
    parameters: { test: ib_read_lat }
  write-bandwidth:
    tool: perftest
    color: vermilion
    parameters: { test: ib_write_bw, threads: 4, iodepth: 16, timed: true }
    smoke_parameters: { threads: 1, iodepth: 4 }

headlines:
  - { title: Reads, series: read-latency, sweep: size, metric: lat_avg }
  - { title: Writes, series: write-bandwidth, sweep: size, metric: bw_avg }
