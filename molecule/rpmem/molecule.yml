---
# The real librpmem and rpmemd, as built into the image, and the keys between them.
scenario:
  name: rpmem
  test_sequence: [prepare, check, converge, idempotence, verify]
