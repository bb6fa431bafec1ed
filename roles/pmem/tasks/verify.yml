---
- name: Find the node
  ansible.builtin.import_tasks: node.yml

- name: Read the namespaces back
  rpma.testbed.pmem_namespaces:
    verify_only: true
  module_defaults:
    rpma.testbed.pmem_namespaces: "{{ __pmem_namespaces }}"
  register: pmem_found
