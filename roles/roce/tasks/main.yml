---
- name: Install the RDMA tools
  ansible.builtin.include_role:
    name: rpma.testbed.packages
  vars:
    packages_names: "{{ roce_packages }}"
    packages_tools: "{{ roce_tools }}"

- name: Set the link up
  rpma.testbed.roce_link:
  module_defaults:
    rpma.testbed.roce_link: "{{ __roce_link }}"
  register: roce_found

- name: Reach the other end
  ansible.builtin.import_tasks: reach.yml
