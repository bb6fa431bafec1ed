---
packages_names: []
packages_tools: {}
