---
__pmem_namespaces:
  namespaces: "{{ pmem_namespaces }}"
  needed_bytes: "{{ pmem_needed_bytes }}"
  node: "{{ numa_found.binding.node if pmem_node == '' else pmem_node }}"
  region: "{{ pmem_region }}"
  allow_erase: "{{ pmem_allow_erase }}"
