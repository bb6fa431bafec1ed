---
refusing_role: nvmeof
nvmeof_initiator: initiator
nvmeof_target: target
nvmeof_device: /dev/nvme0n1
nvmeof_transport: tcp
