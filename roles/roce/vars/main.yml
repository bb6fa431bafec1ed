---
__roce_mode: "{{ __testbed_mode | default('apply') }}"
__roce_peers: "{{ roce_peers | map('extract', hostvars) }}"
