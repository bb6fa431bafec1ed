---
- name: Set the variant's values
  rpma.testbed.kernel_variant:
    step: switch
    switches: "{{ kernel_switches }}"
  register: kernel_switched
