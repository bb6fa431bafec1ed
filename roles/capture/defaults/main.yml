---
capture_host: ""
capture_device: ""
capture_seconds: 60
capture_input: ""
capture_output: captured.csv
