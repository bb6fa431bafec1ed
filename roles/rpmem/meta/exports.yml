---
rpmem_found.rpmem:
  - "The programs that were built or found."
  - RpmemFacts
rpmem_state.directory: "After `tasks_from: enter`, the directory that holds the keys."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
