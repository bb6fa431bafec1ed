---
__ddio_bios_mode: "{{ 'restore' if ddio_state == 'restored' else 'apply' }}"
# DDIO is switched even on hosts that are otherwise left as they are, if it is a factor or a part of the run's setting.
__ddio_tuning: >-
  {{ 'report' if __testbed_tuning_run is defined or 'ddio' in testbed_setting | default({}, true)
     else testbed_tuning | default('report') }}
