---
# The kernel's real target and initiator, over TCP. The suite storage takes them over Soft-RoCE.
scenario:
  name: nvmeof
  test_sequence: [prepare, check, converge, idempotence, verify]
