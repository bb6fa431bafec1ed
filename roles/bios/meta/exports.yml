---
bios_found.bios:
  - "The BIOS as it was read."
  - BiosFacts
bios_found.settings:
  - "The rows of wanted and found values, one for each setting."
  - SettingRow
