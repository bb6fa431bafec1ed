---
- name: Set the link type and read it back
  rpma.testbed.link_type_switch:
    pci: "{{ link_type_pci }}"
    state: "{{ link_type_state }}"
  register: link_type_found
