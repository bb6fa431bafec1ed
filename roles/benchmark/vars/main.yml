---
__benchmark_hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__benchmark_host'))) }}"
__benchmark_purpose: the run {{ testbed_plan.settings.run or 'of ' ~ testbed_plan.settings.suites | join(', ') }}
__benchmark_halts: >-
  {{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars) | map(attribute='__benchmark_halt'))) }}
__benchmark_course: "{{ __benchmark_preflight.course | default(benchmark_run.course) }}"

# These are defined on a host that takes part in the pass.
__benchmark_assignment: "{{ __benchmark_batch.set_up.hosts[inventory_hostname] }}"
__benchmark_pair: "{{ __benchmark_assignment.pair }}"
__benchmark_ends: "{{ __benchmark_pair.initiators | default([__benchmark_pair.initiator]) + [__benchmark_pair.target] }}"
__benchmark_going: >-
  {{ __benchmark_ends is subset(ansible_play_hosts)
     and __benchmark_ends | map('extract', hostvars, '__benchmark_halt') | select | list == [] }}
__benchmark_entered: "{{ __benchmark_found.states | default({}) }}"
__benchmark_ends_found: "{{ __benchmark_ends | map('extract', hostvars) | map(attribute='__benchmark_found', default={}) | list }}"
__benchmark_rebooted: >-
  {{ __benchmark_ends_found | selectattr('boot_id', 'defined') | map(attribute='boot_id') | list
     is not subset(__benchmark_ends | map('extract', hostvars, '__benchmark_boot') | list) }}
__benchmark_variant: "{{ __benchmark_assignment.variant or {} }}"
__benchmark_due: "{{ testbed_point.due | default(false) }}"

__benchmark_grace: "{{ benchmark_grace_seconds | rpma.testbed.seconds | round(0, 'ceil') | int }}"
__benchmark_reconnect: "{{ benchmark_reconnect_seconds | rpma.testbed.seconds }}"
