---
# Real mounts, swap, loop devices and processes, on the emulated NVMe drive.
scenario:
  name: block
