---
# After J. Wang, "Measuring the Impact of Memory on RDMA, TCP and UDP Network Performance", Lenovo Press LP1241, 2019.
name: network
title: RDMA, TCP and UDP throughput
repeats: 30
smoke_repeats: 3
timing: { runtime: 30 }
adaptive: true

sweeps:
  size: { x: bs, values: [64KiB] }

series:
  infiniband: { tool: ib_write_bw, color: blue, parameters: { protocol: infiniband } }
  rocev1: { tool: ib_write_bw, color: sky, parameters: { protocol: rocev1 } }
  rocev2: { tool: ib_write_bw, color: green, parameters: { protocol: rocev2 } }
  tcp: { tool: iperf, color: vermilion, parameters: { protocol: tcp, threads: 4 } }
  udp:
    tool: iperf
    color: orange
    parameters: { protocol: udp, threads: 120, rate_mbps: 1000 }
    smoke_parameters: { threads: 4, rate_mbps: 20 }

figures:
  - title: Throughput
    sweep: size
    metric: bw_avg
    kind: box
    lines:
      - { label: InfiniBand, series: infiniband }
      - { label: RoCEv1, series: rocev1 }
      - { label: RoCEv2, series: rocev2 }
      - { label: TCP, series: tcp }
      - &udp { label: UDP as received, series: udp }
  - { title: UDP's loss, sweep: size, metric: loss, kind: box, lines: [*udp] }

headlines:
  - { title: InfiniBand, series: infiniband, sweep: size, metric: bw_avg }
  - { title: RoCEv1, series: rocev1, sweep: size, metric: bw_avg }
  - { title: RoCEv2, series: rocev2, sweep: size, metric: bw_avg }
  - { title: TCP, series: tcp, sweep: size, metric: bw_avg }
  - { title: UDP as received, series: udp, sweep: size, metric: bw_avg }
  - { title: UDP's loss, series: udp, sweep: size, metric: loss }
