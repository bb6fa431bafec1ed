---
drbd_initiator: "{{ __testbed_pair.initiator | default('') }}"
drbd_target: "{{ __testbed_pair.target | default('') }}"
drbd_device: "{{ __testbed_state.device | default('pmem') }}"
drbd_transport: "{{ __testbed_state.transport | default('tcp') }}"
drbd_size: "{{ __testbed_state.size | default(42949672960) }}"
drbd_file_size: "{{ __testbed_state.file_size | default(10737418240) }}"
drbd_port: 7720
drbd_minor: 720
drbd_allow_erase: "{{ testbed_allow_erase | default([]) }}"
