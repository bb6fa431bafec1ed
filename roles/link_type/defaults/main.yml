---
link_type_pci: "{{ roce_interface | default(testbed_interface | default('')) }}"
link_type_state: restored
