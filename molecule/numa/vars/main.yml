---
tested_role: numa
refusing_role: numa
