---
compare_written.path: "The comparison's page."
