---
rpmem_prefix: /opt/rpma-testbed/rpmem
rpmem_pmdk: distribution
rpmem_debian_mirror: ""
rpmem_initiator: "{{ testbed_pair.initiator | default('') }}"
rpmem_target: "{{ testbed_pair.target | default('') }}"
