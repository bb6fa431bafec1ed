---
# SNIA's synthetic SQL workload.
rand 8KiB read: 65
rand 8KiB write: 35
