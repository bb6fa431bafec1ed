---
provision_found:
  - "What the last pass over the host found."
  - ProvisionResult
provision_found.facts:
  - "The host's record, which a run's manifest stores."
  - HostFacts
