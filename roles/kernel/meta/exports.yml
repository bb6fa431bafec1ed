---
kernel_found.settings:
  - "The rows of wanted and found values, one for each setting."
  - SettingRow
kernel_switched.variant: "The `kernel`, its `arguments` and the `switches` as they were read back."
