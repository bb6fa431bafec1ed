---
pmem_namespaces:
  - name: rpma-devdax
    mode: devdax
pmem_needed_bytes: "{{ testbed_plan.needs[inventory_hostname].pmem_bytes | default(0) }}"
pmem_node: ""
pmem_region: "{{ testbed_pmem_region | default('') }}"
pmem_allow_erase: "{{ testbed_allow_erase | default([]) }}"
pmem_tools:
  ndctl: ndctl
