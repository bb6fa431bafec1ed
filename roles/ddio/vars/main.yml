---
__ddio_bios_mode: "{{ 'restore' if ddio_state == 'restored' else 'apply' }}"
