---
pmem_found.pmem:
  - "The measured `device` and its region."
  - PmemFacts
pmem_found.optane:
  - "The Optane modules, if there are any."
  - OptaneFacts
