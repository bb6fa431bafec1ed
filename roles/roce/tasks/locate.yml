---
- name: Find each rail's interface and address
  rpma.testbed.rail_survey:
    mode: "{{ __roce_mode }}"
    rails: "{{ roce_rails }}"
  register: roce_located
