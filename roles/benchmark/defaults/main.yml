---
benchmark_port: 7204
benchmark_grace_seconds: 120
benchmark_reconnect_seconds: 900
