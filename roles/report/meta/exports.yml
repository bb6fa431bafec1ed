---
report_written.path: "The report's page."
