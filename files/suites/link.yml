---
# Pass or fail for a link, in about a minute. It needs neither fio nor PMem, and uses RDMA where both NICs offer it.
name: link
title: Link check
timing: { runtime: 4 }
smoke_timing: { runtime: 2 }

sweeps:
  checks:
    x: check
    values: &checks [frame, latency, forward, backward, both]
    smoke: *checks
    # On a link that loses all full-size frames, the others would only hang.
    in_order: true

series:
  link: { tool: link_check }

expect:
  - { metric: loss, at: [frame], at_most: 0 }
  - { metric: link_errors, at_most: 0 }
  - { metric: bw_avg, at: [forward, backward], at_least: 80% }
  - { metric: bw_avg, at: [both], at_least: 70% }
  # Round trips of a few switches, with CPUs that may have to wake. A virtual link has no such limit.
  - { metric: lat_avg, at: [latency], at_most: 25, where: { emulated: [false], transport: [InfiniBand, RoCEv1, RoCEv2, iWARP] } }
  - { metric: lat_avg, at: [latency], at_most: 1000, where: { emulated: [false], transport: [IP] } }

headlines:
  - { title: Round trip, series: link, sweep: checks, at: latency, metric: lat_avg }
  - { title: To the target, series: link, sweep: checks, at: forward, metric: bw_avg }
  - { title: From the target, series: link, sweep: checks, at: backward, metric: bw_avg }

figures:
  - title: Bandwidth of the link
    kind: bars
    sweep: checks
    at: [forward, backward, both]
    metric: bw_avg
    lines:
      - { label: To the target, series: link, direction: forward }
      - { label: From the target, series: link, direction: backward }
