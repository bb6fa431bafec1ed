"""The words with which a tool describes a point, and which the results keep."""

# What carries a load. Any other transport, such as TCP, needs a link but no RDMA NIC.
RDMA, LOCAL = "RDMA", "local"
NO_FLUSH = "none"
# The reasons for which a measured point can end.
TIME, ITERATIONS, STEADY, NOT_STEADY = "time", "iterations", "steady state", "not steady"
# What the controls of power cuts ought to lose.
PAGE_CACHE, CPU_CACHE = "page cache", "CPU's cache"
