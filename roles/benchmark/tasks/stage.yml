---
# The number of rounds depends on which points fail, and Ansible must know a loop's length before it starts.
# So this file includes itself until a round finds nothing to do.
- name: Find the points that are left in this stage
  rpma.testbed.run_round:
    stage: "{{ __benchmark_stage }}"
    pairs: "{{ testbed_plan.pairs }}"
    halts: "{{ __benchmark_halts }}"
  run_once: true # noqa: run-once[task]
  register: __benchmark_round

- name: Take a round
  ansible.builtin.include_tasks: round.yml
  when: __benchmark_round.most_batches > 0

- name: Look for points that need another round
  ansible.builtin.include_tasks: stage.yml
  when: __benchmark_round.most_batches > 0
