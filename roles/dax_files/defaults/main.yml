---
dax_files_device: ""
