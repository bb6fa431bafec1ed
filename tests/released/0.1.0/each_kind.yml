---
# One point of each kind that the shipped suites have.
name: each-kind
sweeps:
  one: { x: bs, values: [4KiB] }
series:
  ib_read_lat: { tool: perftest, parameters: { test: ib_read_lat } }
  ib_read_bw: { tool: perftest, parameters: { test: ib_read_bw, threads: 2, iodepth: 2 } }
  dram: { tool: fio, parameters: { method: apm, memory: dram, rw: read, sync: true } }
  gpspm-rt: { tool: fio, parameters: { method: gpspm, memory: pmem, rw: write, sync: true } }
  gpspm:
    tool: fio
    parameters: { method: gpspm, memory: pmem, rw: randwrite, threads: 2, iodepth: 2, busy_wait_polling: false }
  mix:
    tool: fio
    parameters: { method: apm, memory: pmem, rw: randrw, threads: 2, iodepth: 2 }
    state: { ddio: "off" }
