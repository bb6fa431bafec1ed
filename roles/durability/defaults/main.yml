---
durability_cuts: auto
durability_off_command: ""
durability_on_command: ""
durability_off_seconds: "{{ 0 if __durability_means == 'QEMU' else 10 }}"
durability_port: 4421
