---
mtu_found.state: "The MTU as it was read back, and what RDMA makes of it."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
