---
name: one-point
sweeps:
  size: { x: bs, values: [512] }
series:
  apm: { tool: fio, parameters: { method: apm, memory: dram, rw: write }, state: { ddio: "off" } }
