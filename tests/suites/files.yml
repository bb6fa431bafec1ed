---
name: files
sweeps:
  place: { x: memory, values: [tmpfs, fsdax] }
series:
  reads: { tool: fio, parameters: { method: apm, rw: read, bs: 4KiB, threads: 2 } }
  apm: { tool: fio, parameters: { method: apm, rw: write, bs: 4KiB } }
  gpspm: { tool: fio, parameters: { method: gpspm, rw: write, bs: 4KiB } }
