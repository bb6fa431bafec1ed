#!/bin/sh
# Usage: all-sizes.sh DEVICE GID_INDEX PORT [SERVER]
# Prints a row for each size from 2 bytes to 8 MiB. Real links need far more iterations.
exec ib_write_bw --all --iters=5 --tx-depth=4 --CPU-freq --report_gbits --ib-dev="$1" --gid-index="$2" --port="$3" ${4:+"$4"}
