---
# What the NICs do by themselves, for each RDMA verb. It needs neither fio nor PMem.
name: verbs
title: RDMA verbs
timing: { runtime: 10 }
adaptive: true

sweeps:
  lat:
    x: bs
    values: [8, 256, 4KiB, 64KiB]
    smoke: [256]
    parameters: { iterations: 100000 }
  bw:
    x: bs
    values: [256, 4KiB, 64KiB, 1MiB]
    smoke: [4KiB]
    parameters: { iodepth: 64 }
  atomic-lat: { x: bs, values: [8], parameters: { iterations: 100000 } }
  atomic-bw: { x: threads, values: [1, 4, 16], smoke: [1], parameters: { bs: 8, iodepth: 16 } }

series:
  # Alone, this test would switch DDIO on as the RPMA report does, and so differ from the others in more than its verb.
  read-lat:
    tool: perftest
    color: blue
    sweeps: [lat]
    parameters: { test: ib_read_lat }
    state: { ddio: unchanged }
  write-lat: { tool: perftest, color: vermilion, sweeps: [lat], parameters: { test: ib_write_lat } }
  send-lat: { tool: perftest, color: green, sweeps: [lat], parameters: { test: ib_send_lat } }
  atomic-lat: { tool: perftest, color: orange, sweeps: [atomic-lat], parameters: { test: ib_atomic_lat } }
  read-bw: { tool: perftest, color: blue, sweeps: [bw], parameters: { test: ib_read_bw, timed: true } }
  write-bw: { tool: perftest, color: vermilion, sweeps: [bw], parameters: { test: ib_write_bw, timed: true } }
  send-bw: { tool: perftest, color: green, sweeps: [bw], parameters: { test: ib_send_bw, timed: true } }
  atomic-bw: { tool: perftest, color: orange, sweeps: [atomic-bw], parameters: { test: ib_atomic_bw, timed: true } }
  read-both:
    tool: perftest
    color: blue
    sweeps: [bw]
    parameters: { test: ib_read_bw, timed: true, bidirectional: true }
  write-both:
    tool: perftest
    color: vermilion
    sweeps: [bw]
    parameters: { test: ib_write_bw, timed: true, bidirectional: true }
  send-both:
    tool: perftest
    color: green
    sweeps: [bw]
    parameters: { test: ib_send_bw, iterations: 100000, bidirectional: true }

headlines:
  - { title: Read, series: read-lat, sweep: lat, metric: lat_avg }
  - { title: Write, series: write-bw, sweep: bw, metric: bw_avg }
  - { title: Write both ways, series: write-both, sweep: bw, metric: bw_avg }

figures:
  - title: Bandwidth in one direction
    sweep: bw
    metric: bw_avg
    lines:
      - { label: Read, series: read-bw }
      - { label: Write, series: write-bw }
      - { label: Send, series: send-bw }
  - title: Bandwidth in both directions at once
    sweep: bw
    metric: bw_avg
    note: Forward is from the initiator to the target.
    lines:
      - { label: Read, series: read-both }
      - { label: Write, series: write-both }
      - { label: Send, series: send-both }
  - title: Mean latency of a read, which is a whole round trip
    sweep: lat
    metric: lat_avg
    lines: [{ label: Read, series: read-lat }]
  - title: Half the mean round trip of a write and of a send
    sweep: lat
    metric: half_lat_avg
    lines:
      - { label: Write, series: write-lat }
      - { label: Send, series: send-lat }
  - title: Latency of fetch-and-add
    kind: bars
    sweep: atomic-lat
    metric: lat_avg
    lines: [{ label: Atomic, series: atomic-lat }]
  - { title: Rate of fetch-and-add, sweep: atomic-bw, metric: iops, lines: [{ label: Atomic, series: atomic-bw }] }
