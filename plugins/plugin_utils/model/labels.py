"""The words with which a tool describes a point, and which the results keep."""

# What carries a load. Any other transport, such as TCP, needs a link but no RDMA NIC.
RDMA, LOCAL = "RDMA", "local"
NO_FLUSH = "none"
# The reasons for which a measured point can end.
TIME, ITERATIONS, STEADY, NOT_STEADY = "time", "iterations", "steady state", "not steady"

# The traits of a point that a report or a run must allow for.
# It judges the link itself, so provisioning need not stop at a bad one.
CHECKS_LINK = "checks the link"
# The user's own options limit its rate, so its latencies do not count from when an operation was due.
OWN_RATE = "own rate"
# Its workload is made up, and only resembles the published one.
SYNTHETIC_LOAD = "synthetic load"
