---
numa_found.binding:
  - "The node, and the `prefix` that binds a command to it."
  - NumaFacts
