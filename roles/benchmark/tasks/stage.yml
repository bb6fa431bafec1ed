---
- name: Find what is left to do in this stage
  rpma.testbed.run_stage:
    stage: "{{ __benchmark_stage }}"
  register: __benchmark_work

- name: Enter its state
  ansible.builtin.include_tasks: enter.yml
  when: __benchmark_work.busy

# The initiator drives both ends. A step that fails is recorded, and does not end the loop.
- name: Measure the points
  rpma.testbed.run_step:
    stage: "{{ __benchmark_stage }}"
    step: "{{ __benchmark_step }}"
    ddio: "{{ hostvars[__benchmark_work.target].ddio_found.ddio | default(none) }}"
    port: "{{ benchmark_port }}"
    grace_seconds: "{{ benchmark_grace_seconds }}"
  delegate_to: "{{ __benchmark_step.host | default(inventory_hostname) }}"
  loop: "{{ __benchmark_work.steps }}"
  loop_control:
    loop_var: __benchmark_step
    label: "{{ __benchmark_step.verb }} {{ __benchmark_step.point }}"
