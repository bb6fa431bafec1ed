---
cpu_found.cpu:
  - "The CPUs as they were read."
  - CpuFacts
cpu_found.settings:
  - "The rows of wanted and found values, one for each setting."
  - SettingRow
