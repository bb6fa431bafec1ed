---
report_reference: auto
