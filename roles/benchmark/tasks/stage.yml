---
- name: Find what is left to do in this stage
  rpma.testbed.run_round:
    stage: "{{ __benchmark_stage }}"
    pairs: "{{ testbed_plan.pairs }}"
    halts: "{{ __benchmark_halts }}"
  run_once: true # noqa: run-once[task]
  register: __benchmark_round

- name: Take another round
  ansible.builtin.include_tasks: round.yml
  when: __benchmark_round.most_points > 0
