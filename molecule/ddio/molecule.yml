---
# The register of QEMU's root port, where the bits exist and do nothing.
scenario:
  name: ddio
