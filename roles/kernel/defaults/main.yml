---
kernel_variants: "{{ testbed_plan.variants[inventory_hostname] | default([]) }}"
kernel_release: ""
kernel_arguments: []
kernel_switches: {}
