---
roce_rails: "{{ testbed_plan.rails[inventory_hostname] | default(testbed_rails | default([])) }}"
roce_interface: "{{ '' if roce_rails else testbed_interface }}"
roce_address: "{{ '' if roce_rails else testbed_address }}"
roce_peers: "{{ testbed_plan.peers[inventory_hostname] | default([]) }}"
roce_mtu: 4200
roce_soft: false
roce_device: "{{ testbed_rdma_device | default('') }}"
roce_port: "{{ testbed_rdma_port | default('') }}"
roce_gid_index: "{{ testbed_gid_index | default('') }}"
roce_speed_mbps: unchanged
roce_tos: unchanged
roce_open_firewall: true
roce_allow_ssh_interface: false

roce_mellanox: auto
roce_mlnx_tools_source: distribution
roce_link_type: unchanged
roce_pcie_width: auto
roce_read_request_bytes: auto
roce_trust: unchanged
roce_pfc: unchanged
