---
refusing_role: block
block_devices: { drive: /dev/nvme0n1 }
