---
# The kernel's real DRBD 8.4 over TCP, between the emulated NVMe drives.
scenario:
  name: drbd
  test_sequence: [prepare, check, converge, idempotence, verify]
