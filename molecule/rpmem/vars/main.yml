---
rpmem_initiator: initiator
rpmem_target: target
