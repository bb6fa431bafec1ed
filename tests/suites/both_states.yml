---
name: both-states
sweeps:
  size: { x: bs, values: [4KiB] }
series:
  gpspm: { tool: fio, parameters: { method: gpspm, memory: pmem, rw: write } }
  apm: { tool: fio, parameters: { method: apm, memory: pmem, rw: write }, state: { ddio: "off" } }
