---
job_paths_found.state: "The guards of the devices among the paths."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
