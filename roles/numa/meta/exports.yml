---
numa_found.binding:
  - "The node, and the `prefix` that binds a command to it."
  - NumaFacts
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
