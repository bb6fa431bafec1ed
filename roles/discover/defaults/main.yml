---
discover_output: discovered.yml
