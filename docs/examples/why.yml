---
name: why
sweeps:
  size: { x: bs, values: [4KiB] }
series:
  writes:
    tool: perftest
    parameters: { test: ib_write_bw, threads: 1, iodepth: 2, timed: true }
