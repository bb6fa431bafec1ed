---
target_cpu_load_found.state: "The load, as it was read back."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
