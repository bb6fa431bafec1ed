---
fio_source: distribution
fio_librpma_source: distribution
fio_binary: ""
fio_builds: "{{ testbed_plan.builds | default([]) | select('match', 'fio') | list or ['fio'] }}"
fio_debian_mirror: ""
fio_prefix: /opt/rpma-testbed/fio
fio_cache_dir: "{{ testbed_cache_dir | default('~/.cache/rpma-testbed') }}/sources"
fio_build_packages:
  - gcc
  - libc6-dev
  - make
  - tar
  - dpkg-dev
  - libaio-dev
  - libibverbs-dev
  - libnuma-dev
  - libpmem-dev
  - libprotobuf-c-dev
  - librdmacm-dev
  - zlib1g-dev
fio_librpma_packages: "{{ ['librpma-dev'] if fio_librpma_source == 'distribution' else ['cmake', 'pkg-config'] }}"
