---
- name: Check the variants
  rpma.testbed.kernel_variant:
    mode: "{{ __testbed_mode | default('apply') }}"
    step: check
    variants: "{{ kernel_variants }}"
  register: kernel_found
