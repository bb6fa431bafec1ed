---
benchmark_run.folder: "The run's folder on the control node."
benchmark_run.complete: "Whether the run was complete already, and so was left as it was."
