---
block_found.block:
  - "A description of each device, by its name."
  - BlockFacts
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
