---
__roce_link:
  interface: "{{ roce_interface }}"
  address: "{{ roce_address }}"
  mtu: "{{ roce_mtu }}"
  soft: "{{ roce_soft }}"
  device: "{{ roce_device }}"
  port: "{{ roce_port }}"
  gid_index: "{{ roce_gid_index }}"
  allow_ssh_interface: "{{ roce_allow_ssh_interface }}"
