---
- name: Check the test interface
  rpma.testbed.roce_link:
  module_defaults:
    rpma.testbed.roce_link: "{{ __roce_link }}"
  check_mode: true
  changed_when: false
