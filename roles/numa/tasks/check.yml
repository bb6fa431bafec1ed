---
- name: Find the NIC's NUMA node
  rpma.testbed.numa_binding:
    interface: "{{ numa_interface }}"
    node: "{{ numa_node }}"
    needed_bytes: "{{ numa_needed_bytes }}"
    prove: "{{ __numa_prove | default(false) }}"
  register: numa_found
