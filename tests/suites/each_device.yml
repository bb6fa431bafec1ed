---
name: each_device
sweeps:
  load: { x: workload, values: [retail], parameters: { span: 32MiB } }
  size: { x: bs, values: [4KiB] }
series:
  direct: { tool: fio_block, each_device: true, sweeps: [load], parameters: { path: direct } }
  fabric: { tool: fio_block, each_device: true, sweeps: [load], parameters: { path: fabric } }
  drbd: { tool: fio_drbd, each_device: true, sweeps: [size] }
  rpmem: { tool: rpmem, sweeps: [size], parameters: { method: appliance } }
  write-bw: { tool: ib_write_bw, sweeps: [size], parameters: { protocol: rocev2 } }
