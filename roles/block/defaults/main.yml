---
block_devices: "{{ testbed_plan.devices[inventory_hostname] | default({}) }}"
block_allow_erase: "{{ testbed_allow_erase | default([]) }}"
