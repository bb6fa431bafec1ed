---
# The real irqbalance and numactl, on a guest whose NIC is on its second node.
scenario:
  name: numa
