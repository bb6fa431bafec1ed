---
- name: Provide mlnx-tools from their source
  ansible.builtin.include_tasks: mlnx_tools.yml
  when: roce_mlnx_tools_source != 'distribution'

- name: Find the rails, unless provisioning has
  ansible.builtin.include_tasks: locate.yml
  when: roce_rails | length > 0 and __testbed_mode is not defined

- name: Set the link up
  rpma.testbed.roce_link:
    mode: "{{ __roce_mode }}"
    tuning: "{{ testbed_tuning | default('report') }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ roce_interface }}"
    address: "{{ roce_address }}"
    peers: "{{ __roce_peer_addresses }}"
    rails: "{{ roce_located.rails | default([]) }}"
    peer_rails: "{{ __roce_peer_rails }}"
    mtu: "{{ roce_mtu }}"
    soft: "{{ roce_soft }}"
    device: "{{ roce_device }}"
    port: "{{ roce_port }}"
    gid_index: "{{ roce_gid_index }}"
    speed_mbps: "{{ omit if roce_speed_mbps == 'unchanged' else roce_speed_mbps }}"
    tos: "{{ omit if roce_tos == 'unchanged' else roce_tos }}"
    open_firewall: "{{ roce_open_firewall }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface }}"
    mellanox: "{{ omit if roce_mellanox == 'auto' else roce_mellanox }}"
    tools_source: "{{ omit if roce_mlnx_tools_source == 'distribution' else __roce_mlnx_tools.source }}"
    link_type: "{{ roce_link_type }}"
    pcie_width: "{{ omit if roce_pcie_width == 'auto' else roce_pcie_width }}"
    read_request_bytes: "{{ roce_read_request_bytes | string }}"
    trust: "{{ omit if roce_trust == 'unchanged' else roce_trust }}"
    pfc: "{{ omit if roce_pfc == 'unchanged' else roce_pfc }}"
  register: roce_found

# Before the changes are made, a firewall or an MTU at either end may still be in the way.
- name: Send a full-size frame across the link
  rpma.testbed.roce_reach:
    mode: "{{ __roce_mode }}"
    link: "{{ roce_found.link }}"
    peers: "{{ __roce_peers_found | map(attribute='link') }}"
    rails: "{{ roce_found.rails | default([]) }}"
    peer_rails: "{{ __roce_peers_found | map(attribute='rails', default=[]) }}"
    frames: "{{ not testbed_plan.checks_links | default(false) }}"
  register: roce_reached
  when:
    - roce_found.link is defined
    - __roce_mode == 'audit' or (__roce_mode in ['apply', 'reapply'] and not ansible_check_mode)
      or (__roce_mode == 'check' and __roce_ends_settled)
