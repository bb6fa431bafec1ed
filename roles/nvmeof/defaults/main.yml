---
nvmeof_initiator: "{{ __testbed_pair.initiator | default('') }}"
nvmeof_target: "{{ __testbed_pair.target | default('') }}"
nvmeof_device: "{{ __testbed_state.device | default('pmem') }}"
nvmeof_transport: "{{ __testbed_state.transport | default('rdma') }}"
nvmeof_port: 4420
nvmeof_allow_erase: "{{ testbed_allow_erase | default([]) }}"
