---
capture_written.steps: "The step file."
capture_written.workload: "The workload file."
capture_written.lost: "The number of events that were lost, or null if blkparse's output does not say."
