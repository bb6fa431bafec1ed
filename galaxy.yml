---
namespace: rpma
name: testbed
version: 0.1.0
readme: README.md
authors:
  - The rpma.testbed maintainers
description: Provision two servers for RDMA and persistent memory, and run the RPMA benchmarks on them.
license:
  - BSD-3-Clause
tags:
  - linux
  - networking
  - storage
dependencies:
  community.general: ">=10.6.0"
build_ignore:
  - .*
  - collections
  - playbooks/collections
  - "*.tar.gz"
  - benchmarks
  - context
  - discovered.yml
  - molecule
  - results
  - tests
