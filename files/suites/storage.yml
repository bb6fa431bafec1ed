---
# After E. Kim and J. Kim, "Persistent Memory Performance Benchmarking & Comparison", SNIA PM Summit 2019.
name: storage
title: Block storage, direct and over NVMe-oF

sweeps:
  dirth:
    x: workload
    values: [sql, gps, retail]
    procedure: { name: dirth }
    smoke: [sql]
    smoke_parameters: { span: 32MiB }
  replay:
    x: scale
    values: [1, 2, 4, 8, 16, 32]
    parameters: { steps: synthetic-gps }
    procedure: { name: filled }
    smoke: [2]
    smoke_parameters: { span: 32MiB, most_steps: 1 }
  streams:
    x: workload
    values:
      - seq 4KiB write
      - rand 16KiB write
      - seq 16KiB write
      - seq 512B write
      - seq 1KiB write
      - rand 4KiB write
      - rand 1KiB write
      - rand 28KiB write
      - seq 1536B write
    parameters: { threads: 4, iodepth: 32 }
    procedure: { name: steady }
    smoke: [seq 4KiB write]
    smoke_parameters: { span: 32MiB, threads: 1, iodepth: 2 }

series:
  direct: { tool: fio_block, each_device: true, parameters: { path: direct } }
  fabric: { tool: fio_block, each_device: true, parameters: { path: fabric, transport: rdma } }

figures:
  - title: DIRTH at its maximum load, IOPS
    sweep: dirth
    metric: iops
    kind: bars
    lines: &both
      - { label: Direct, series: direct, direction: total }
      - { label: Fabric, series: fabric, direction: total }
  - { title: "DIRTH at its maximum load, mean response time", sweep: dirth, metric: lat_avg, kind: bars, lines: *both }
  - { title: "DIRTH at its maximum load, 99.999%", sweep: dirth, metric: lat_pctl_99.999, kind: bars, lines: *both }
  - { title: "Replay, IOPS", sweep: replay, metric: iops, lines: *both }
  - { title: "Replay, mean response time", sweep: replay, metric: lat_avg, lines: *both }
  - { title: "Replay, 99.999%", sweep: replay, metric: lat_pctl_99.999, lines: *both }
  - { title: "Individual streams, IOPS", sweep: streams, metric: iops, kind: bars, lines: *both }
  - { title: "Individual streams, mean response time", sweep: streams, metric: lat_avg, kind: bars, lines: *both }
  - { title: "Individual streams, 99.999%", sweep: streams, metric: lat_pctl_99.999, kind: bars, lines: *both }

headlines:
  - { title: SQL direct, series: direct, sweep: dirth, metric: iops, at: sql }
  - { title: SQL over the fabric, series: fabric, sweep: dirth, metric: iops, at: sql }
