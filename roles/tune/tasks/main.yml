---
- name: List the factors
  rpma.testbed.tune_trials:
    factors: "{{ tune_factors }}"
    without: "{{ tune_without }}"
    settings: "{{ testbed_plan.settings }}"
    pair: "{{ testbed_plan.pairs[0] }}"
    hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['provision_found', 'record']))) }}"
  run_once: true # noqa: run-once[task]
  register: __tune_listed

- name: Try both values of each factor
  rpma.testbed.factor_switch:
    trials: "{{ __tune_listed.trials.factor[inventory_hostname] | default([]) }}"
    allow_ssh_interface: "{{ roce_allow_ssh_interface | default(false) }}"
  changed_when: false
  register: __tune_tried

- name: Try the states that have roles of their own
  ansible.builtin.include_tasks: try.yml
  loop: "{{ __tune_listed.trials | reject('eq', 'factor') | product([0, 1]) | list }}"
  loop_control:
    loop_var: __tune_trial

- name: Design the screening
  rpma.testbed.tune_design:
    factors: "{{ __tune_listed.factors }}"
    left_out: "{{ __tune_listed.left_out }}"
    faults: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['__tune_tried', 'faults']))) }}"
    run: "{{ testbed_run | default('') }}"
    results_dir: "{{ testbed_plan.settings.results_dir }}"
  run_once: true # noqa: run-once[task]
  register: tune_screening
