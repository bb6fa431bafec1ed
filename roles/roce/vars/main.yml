---
__roce_mode: "{{ __testbed_mode | default('apply') }}"
__roce_ends_settled: >-
  {{ ([inventory_hostname] + roce_peers) | map('extract', hostvars) | map(attribute='roce_found.settled', default=false) is all }}
__roce_peer_addresses: "{{ [] if roce_rails else roce_peers | map('extract', hostvars, 'testbed_address') }}"
__roce_peer_rails: "{{ roce_peers | map('extract', hostvars) | map(attribute='roce_located.rails', default=[]) if roce_rails else [] }}"
__roce_peers_found: >-
  {{ __roce_at_hand | default(roce_peers) | map('extract', hostvars) | selectattr('roce_found.link', 'defined') | map(attribute='roce_found') }}
