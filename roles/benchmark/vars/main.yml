---
__benchmark_hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__benchmark_host'))) }}"
__benchmark_purpose: the run {{ testbed_plan.settings.run or 'of ' ~ testbed_plan.settings.suites | join(', ') }}
__benchmark_halts: >-
  {{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars) | map(attribute='__benchmark_halt'))) }}

# Of a host that has work in the round.
__benchmark_pair: "{{ __benchmark_round.pairs[inventory_hostname] }}"
__benchmark_ends: "{{ [__benchmark_pair.initiator, __benchmark_pair.target] }}"
__benchmark_going: >-
  {{ __benchmark_ends is subset(ansible_play_hosts)
     and __benchmark_ends | map('extract', hostvars, '__benchmark_halt') | select | list == [] }}
__benchmark_points: "{{ __benchmark_round.points[__benchmark_pair.initiator] }}"
__benchmark_hooked: "{{ testbed_plan.settings.hooks != {} and __benchmark_stage not in benchmark_run.preflight }}"
__benchmark_varies: >-
  {{ testbed_plan.variants.values() | select | list != [] or __benchmark_stage.state.boot is defined }}
__benchmark_variant: "{{ __benchmark_round.variants[inventory_hostname].variant }}"
__benchmark_occasion: "{{ __benchmark_round.variants[inventory_hostname].occasion }}"
__benchmark_due: "{{ testbed_point.due | default(false) }}"
# A point that asks for no state of DDIO must not inherit the last stage's, unless undoing that costs a reboot.
__benchmark_ddio_state: >-
  {{ 'restored' if __benchmark_stage.state.ddio == 'unchanged' and __benchmark_host.ddio.source in ['register', 'emulated']
     else __benchmark_stage.state.ddio }}

__benchmark_grace: "{{ benchmark_grace_seconds | rpma.testbed.seconds | round(0, 'ceil') | int }}"
__benchmark_reconnect: "{{ benchmark_reconnect_seconds | rpma.testbed.seconds }}"
