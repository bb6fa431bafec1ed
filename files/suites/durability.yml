---
# Each repeat is a cut of the target's power. The planner adds a control to each cut.
name: durability
title: Durability of remote writes
repeats: 10
smoke_repeats: 1

sweeps:
  size: { x: bs, values: [4KiB] }

series:
  apm: { tool: durable_writes, parameters: { method: apm } }
  native: { tool: durable_writes, parameters: { method: native } }
  rpmem-appliance: { tool: durable_writes, parameters: { method: rpmem-appliance } }
  gpspm: { tool: durable_writes, parameters: { method: gpspm } }
  gpspm-rt: { tool: durable_writes, parameters: { method: gpspm-rt } }
  rpmem-general: { tool: durable_writes, parameters: { method: rpmem-general } }
  # A second control, which ought to lose what is still in the CPU's cache.
  apm-ddio-on: { tool: durable_writes, parameters: { method: apm-ddio-on } }
  nvmeof-flushed: { tool: durable_writes, each_device: true, parameters: { method: nvmeof, flushed: true } }
  nvmeof-unflushed: { tool: durable_writes, each_device: true, parameters: { method: nvmeof, flushed: false } }
  drbd-tcp: { tool: durable_writes, each_device: true, parameters: { method: drbd, transport: tcp } }
  drbd-rdma: { tool: durable_writes, each_device: true, parameters: { method: drbd, transport: rdma } }
