---
- name: Find the node
  ansible.builtin.import_tasks: node.yml

- name: Check that the namespaces can be made
  rpma.testbed.pmem_namespaces:
  module_defaults:
    rpma.testbed.pmem_namespaces: "{{ __pmem_namespaces }}"
  check_mode: true
  changed_when: false
