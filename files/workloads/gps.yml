---
# The nine main streams of a GPS navigation portal, in percent of their I/Os (E. Kim and J. Kim, SNIA PM Summit 2019).
seq 4KiB write: 28.0
rand 16KiB write: 19.9
seq 16KiB write: 16.2
seq 512 write: 15.7
seq 1KiB write: 6.5
rand 4KiB write: 5.1
rand 1KiB write: 2.98
rand 28KiB write: 2.86
seq 1536 write: 2.75
