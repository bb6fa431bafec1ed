---
__fio_dry: "{{ ansible_check_mode or __testbed_mode | default('apply') == 'check' }}"
# Those of fio_build_packages that only the librpma engines need.
__fio_engine_packages: [libibverbs-dev, libpmem-dev, libprotobuf-c-dev, librdmacm-dev]
