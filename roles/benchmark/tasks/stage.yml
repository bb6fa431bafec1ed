---
# The number of passes depends on which points fail, and Ansible must know a loop's length before it starts.
# So this file includes itself until a pass finds nothing to do.
- name: Find the points that are left in this stage
  rpma.testbed.run_round:
    stage: "{{ __benchmark_stage }}"
    pairs: "{{ testbed_plan.pairs }}"
    halts: "{{ __benchmark_halts }}"
  run_once: true # noqa: run-once[task]
  register: __benchmark_round

- name: Take a pass
  ansible.builtin.include_tasks: round.yml
  when: __benchmark_round.most_batches > 0

- name: Look for points that need another pass
  ansible.builtin.include_tasks: stage.yml
  when: __benchmark_round.most_batches > 0
