---
- name: Set the MTU, and read it back
  rpma.testbed.mtu_switch:
    link: "{{ omit if testbed_state is defined else mtu_link }}"
    links: "{{ testbed_state.links | default(omit) }}"
    bytes: "{{ testbed_state.bytes | default(mtu_bytes) }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface | default(false) }}"
  register: mtu_found
