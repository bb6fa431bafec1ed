---
roce_found.link:
  - "The interface and its RDMA port."
  - LinkFacts
roce_found.adapter:
  - "The NIC itself."
  - AdapterFacts
