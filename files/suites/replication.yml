---
# After M. Strassmaier, "Low-Latency Replication with Remote Persistent Memory", SDC 2019.
name: replication
title: Replication of sequential durable writes

sweeps:
  size:
    x: bs
    values: [512, 1KiB, 4KiB, 16KiB, 64KiB, 256KiB, 512KiB]
    smoke: [4KiB, 16KiB]

series:
  drbd-tcp: { tool: fio_drbd, each_device: true, parameters: { transport: tcp } }
  drbd-rdma: { tool: fio_drbd, each_device: true, parameters: { transport: rdma } }
  rpmem-appliance: { tool: rpmem, color: blue, parameters: { method: appliance } }
  rpmem-general: { tool: rpmem, color: sky, parameters: { method: general } }
  librpma-apm:
    tool: fio
    color: green
    parameters: { method: apm, memory: pmem, rw: write, sync: true, check: true }
    state: { ddio: "off" }
  # The parts of their latency.
  local-ext4: { tool: fio_drbd, each_device: true, parameters: { transport: none } }
  local-memset: { tool: rpmem, parameters: { method: none } }
  network-tcp: { tool: fio_echo }
  network-rdma: { tool: perftest, parameters: { test: ib_read_lat, iterations: 100000 } }

figures:
  - title: 4 KiB writes, side by side
    sweep: size
    at: [4KiB]
    metric: lat_avg
    kind: bars
    lines: &replicas
      - { label: librpmem appliance, series: rpmem-appliance }
      - { label: librpmem general, series: rpmem-general }
      - { label: librpma APM, series: librpma-apm }
      - { label: DRBD TCP, series: drbd-tcp }
      - { label: DRBD RDMA, series: drbd-rdma }
  - { title: Mean latency by size, sweep: size, metric: lat_avg, lines: *replicas }
  - { title: 99th percentile by size, sweep: size, metric: lat_pctl_99, lines: *replicas }
  - { title: Bandwidth by size, sweep: size, metric: bw_avg, lines: *replicas }
  - title: The parts that are measured by themselves
    sweep: size
    metric: lat_avg
    lines:
      - { label: Local memset, series: local-memset }
      - { label: Local ext4, series: local-ext4 }
      - { label: RDMA round trip, series: network-rdma }
      - { label: TCP round trip, series: network-tcp }

tables:
  - title: Ratios of the mean latency
    kind: ratios
    sweep: size
    lines: *replicas
    note: >-
      Published by Intel and not measured here: at 4 KiB, 60.15 µs for DRBD 9 over RDMA to a P3700 SSD and 6.76 µs
      for librpmem to Optane, or 8.9 times. A ratio between different media is not that of the software alone.
  - title: Where the time goes
    kind: split
    sweep: size
    lines:
      - { label: librpmem appliance, series: rpmem-appliance, local: local-memset, network: network-rdma }
      - { label: librpmem general, series: rpmem-general, local: local-memset, network: network-rdma }
      - { label: librpma APM, series: librpma-apm, network: network-rdma }
      - { label: DRBD TCP, series: drbd-tcp, local: local-ext4, network: network-tcp, overlapping: true }
      - { label: DRBD RDMA, series: drbd-rdma, local: local-ext4, network: network-rdma, overlapping: true }
    note: >-
      Over RDMA the network part is a read of the block from DRAM. Over TCP the block travels both ways, where DRBD
      has it only acknowledged, so that part is too large for large blocks. librpma's series writes no local copy.

headlines:
  - { title: librpmem appliance, series: rpmem-appliance, sweep: size, metric: lat_avg, at: 4KiB }
  - { title: librpma APM, series: librpma-apm, sweep: size, metric: lat_avg, at: 4KiB }
  - { title: DRBD TCP, series: drbd-tcp, sweep: size, metric: lat_avg, at: 4KiB }
