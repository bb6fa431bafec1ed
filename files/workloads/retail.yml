---
# The six main streams of a retail web portal, in percent of their I/Os (E. Kim and J. Kim, SNIA PM Summit 2019).
rand 64KiB write: 30.5
seq 512 write: 28.9
# The slide lists this as a second stream of random 8 KiB writes. Its chart has it as reads.
rand 8KiB read: 16.4
seq 8KiB read: 14.2
seq 64KiB read: 5.6
rand 8KiB write: 4.4
