---
name: small
sweeps:
  size: { x: bs, values: [512, 4KiB] }
series:
  apm: { tool: fio, parameters: { method: apm, memory: pmem, rw: write }, state: { ddio: "off" } }
  gpspm:
    tool: fio
    parameters: { method: gpspm, memory: pmem, rw: write, busy_wait_polling: false }
    table: { size: { 4KiB: {} } }
