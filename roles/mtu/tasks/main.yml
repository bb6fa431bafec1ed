---
- name: Set the MTU, and read it back
  rpma.testbed.mtu_switch:
    link: "{{ testbed_state.link | default(mtu_link) }}"
    bytes: "{{ testbed_state.bytes | default(mtu_bytes) }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface | default(false) }}"
  register: mtu_found
