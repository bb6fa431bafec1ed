---
- name: Set the variant's values
  rpma.testbed.kernel_variant:
    step: switch
    switches: "{{ kernel_switches }}"
    swap: "{{ __kernel_swap | default(true) }}"
  register: kernel_switched
