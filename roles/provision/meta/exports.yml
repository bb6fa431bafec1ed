---
provision_found:
  - "What the last pass over the host found."
  - ProvisionResult
provision_found.facts:
  - "What each role has found, as `audit.json` stores it."
  - RoleFacts
provision_found.record:
  - "The host's record, which a run's manifest stores."
  - HostFacts
