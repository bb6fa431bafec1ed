---
# The GPS portal's nine streams as slide 13 gives them for DIRTH (E. Kim and J. Kim, SNIA PM Summit 2019).
# The slides with results have those of gps.yml.
rand 16KiB write: 22.2
seq 4KiB write: 20.2
seq 512 write: 15.5
seq 16KiB write: 14.2
rand 4KiB write: 12.9
seq 1KiB write: 5.9
rand 1KiB write: 3.7
rand 512 write: 2.7
seq 1536 write: 2.7
