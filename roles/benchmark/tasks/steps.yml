---
# The initiator drives both ends. A point that fails is recorded, and does not fail this.
- name: Measure
  rpma.testbed.run_step:
    stage: "{{ __benchmark_stage }}"
    round: "{{ __benchmark_round.id }}"
    pair: "{{ __benchmark_pair }}"
    step: "{{ __benchmark_step }}"
    ddio: "{{ __benchmark_ddio }}"
    states: "{{ __benchmark_states if __benchmark_stage.role else {} }}"
    variants: "{{ __benchmark_variants if __benchmark_varies else {} }}"
    port: "{{ benchmark_port }}"
    grace_seconds: "{{ __benchmark_grace }}"
    patience: "{{ __benchmark_reconnect }}"
  delegate_to: "{{ __benchmark_step.host | default(inventory_hostname) }}"
  loop: "{{ __benchmark_steps if inventory_hostname == __benchmark_pair.initiator else [] }}"
  loop_control:
    loop_var: __benchmark_step
    label: "{{ __benchmark_step.verb }} {{ __benchmark_step.point }}"
