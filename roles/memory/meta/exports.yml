---
memory_found.state: "The path of the `probe`."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
