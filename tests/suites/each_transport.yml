---
name: each_transport
sweeps:
  size: { x: bs, values: [4KiB] }
series:
  librpma: { tool: fio, parameters: { method: apm, memory: dram, rw: write } }
  perftest: { tool: perftest, parameters: { test: ib_read_lat } }
  tcp: { tool: iperf }
