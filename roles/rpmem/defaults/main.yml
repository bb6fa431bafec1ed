---
rpmem_prefix: /opt/rpma-testbed/rpmem
rpmem_pmdk: distribution
rpmem_debian_mirror: ""
rpmem_initiator: "{{ __testbed_pair.initiator | default('') }}"
rpmem_target: "{{ __testbed_pair.target | default('') }}"
