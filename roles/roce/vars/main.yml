---
__roce_mode: "{{ __testbed_mode | default('apply') }}"
__roce_ends_settled: >-
  {{ ([inventory_hostname] + roce_peers) | map('extract', hostvars) | map(attribute='roce_found.settled', default=false) is all }}
