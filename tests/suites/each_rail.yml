---
name: each_rail
sweeps:
  rails: { x: rail, values: [each, all], smoke: [each, all] }
series:
  apm:
    tool: fio
    parameters: { method: apm, memory: pmem, rw: write, bs: 16KiB }
    state: { ddio: "off" }
  verbs: { tool: perftest, parameters: { test: ib_write_bw, bs: 16KiB, iodepth: 4, timed: true } }
  tcp: { tool: iperf }
