---
__benchmark_hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__benchmark_host'))) }}"
__benchmark_purpose: the run {{ testbed_plan.settings.run or 'of ' ~ testbed_plan.settings.suites | join(', ') }}
