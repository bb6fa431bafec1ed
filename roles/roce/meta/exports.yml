---
roce_found.link:
  - "The interface and its RDMA port."
  - LinkFacts
roce_found.adapter:
  - "The NIC itself."
  - AdapterFacts
roce_found.rails: "With `testbed_rails`, the `link` and the `adapter` of each rail, or its `fault`. The two above are those of the first sound rail."
