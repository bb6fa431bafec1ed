---
roce_interface: "{{ testbed_interface }}"
roce_address: "{{ testbed_address }}"
roce_mtu: 4200
roce_soft: false
roce_device: "{{ testbed_rdma_device | default('') }}"
roce_port: "{{ testbed_rdma_port | default('') }}"
roce_gid_index: "{{ testbed_gid_index | default('') }}"
roce_peers: "{{ testbed_plan.peers[inventory_hostname] | default([]) }}"
roce_allow_ssh_interface: false
roce_packages:
  - ibverbs-providers
roce_tools:
  ib_read_lat: perftest
  ibv_devinfo: ibverbs-utils
  modprobe: kmod
  ping: iputils-ping
  rdma: iproute2
