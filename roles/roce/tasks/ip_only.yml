---
- name: Set the link up for IP alone
  rpma.testbed.ip_link:
    mode: "{{ __roce_mode }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ roce_interface }}"
    address: "{{ roce_address }}"
    peers: "{{ __roce_peer_addresses }}"
    rails: "{{ roce_located.rails | default([]) }}"
    peer_rails: "{{ __roce_peer_rails }}"
    speed_mbps: "{{ omit if roce_speed_mbps == 'unchanged' else roce_speed_mbps }}"
    pcie_width: "{{ omit if roce_pcie_width == 'auto' else roce_pcie_width }}"
    open_firewall: "{{ roce_open_firewall }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface }}"
  register: roce_found
