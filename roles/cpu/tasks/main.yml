---
- name: Tune the CPUs
  rpma.testbed.cpu_tuning:
    mode: "{{ __testbed_mode | default('apply') }}"
    tuning: "{{ testbed_tuning | default('report') }}"
    governor: "{{ cpu_governor }}"
    frequency_khz: "{{ cpu_frequency_khz | string }}"
    idle_states: "{{ cpu_idle_states }}"
    kernel_arguments: "{{ cpu_kernel_arguments }}"
  register: cpu_found
