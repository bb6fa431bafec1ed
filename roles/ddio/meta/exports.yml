---
ddio_found.ddio:
  - "The state of DDIO, and how it is known."
  - DdioFacts
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
