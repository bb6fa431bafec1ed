---
nvmeof_initiator: "{{ testbed_pair.initiator | default('') }}"
nvmeof_target: "{{ testbed_pair.target | default('') }}"
nvmeof_device: "{{ testbed_state.device | default('pmem') }}"
nvmeof_transport: "{{ testbed_state.transport | default('rdma') }}"
nvmeof_port: 4420
nvmeof_allow_erase: "{{ testbed_allow_erase | default([]) }}"
