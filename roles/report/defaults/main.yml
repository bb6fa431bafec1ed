---
report_reference: auto
report_reparse: false
