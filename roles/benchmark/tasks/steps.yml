---
# The initiator drives both ends, and any further initiators drive themselves.
# A point that fails is recorded, and does not fail this.
- name: Take each step of each point
  rpma.testbed.run_step:
    stage: "{{ __benchmark_stage }}"
    round: "{{ __benchmark_round.id }}"
    pair: "{{ __benchmark_pair }}"
    step: "{{ __benchmark_step }}"
    entered: "{{ __benchmark_pair_entered }}"
    port: "{{ benchmark_port }}"
    grace_seconds: "{{ __benchmark_grace }}"
    timeout: "{{ __benchmark_reconnect }}"
  delegate_to: "{{ __benchmark_step.host | default(inventory_hostname) }}"
  loop: >-
    {{ [] if ansible_facts.benchmark_left_round | default('') == __benchmark_round.id
       else __benchmark_round.batches[inventory_hostname][__benchmark_index] | default([]) }}
  loop_control:
    loop_var: __benchmark_step
    label: "{{ __benchmark_step.verb }} {{ __benchmark_step.point }}"
