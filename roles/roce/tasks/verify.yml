---
- name: Read the link back
  rpma.testbed.roce_link:
    verify_only: true
  module_defaults:
    rpma.testbed.roce_link: "{{ __roce_link }}"
  register: roce_found

- name: Reach the other end
  ansible.builtin.import_tasks: reach.yml
