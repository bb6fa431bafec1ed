---
- name: Find the node
  ansible.builtin.import_tasks: node.yml

- name: Install ndctl
  ansible.builtin.include_role:
    name: rpma.testbed.packages
  vars:
    packages_tools: "{{ pmem_tools }}"

- name: Make the namespaces
  rpma.testbed.pmem_namespaces:
  module_defaults:
    rpma.testbed.pmem_namespaces: "{{ __pmem_namespaces }}"
  register: pmem_found
