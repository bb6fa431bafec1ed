---
tested_role: pmem
refusing_role: pmem
