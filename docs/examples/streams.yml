---
# Do more streams make TCP faster on this link? It needs no RDMA, and no code.
name: streams
title: TCP by the number of streams
repeats: 5
smoke_repeats: 1
timing: { runtime: 20s }

sweeps:
  streams:
    x: threads
    values: [1, 2, 4, 8, 16]
    smoke: [1, 4]

series:
  tcp: { tool: iperf, parameters: { bs: 64KiB } }

figures:
  - title: Throughput by streams
    sweep: streams
    metric: bw_avg
    lines: [{ label: TCP, series: tcp }]

headlines:
  - { title: TCP at its best, series: tcp, sweep: streams, metric: bw_avg }
