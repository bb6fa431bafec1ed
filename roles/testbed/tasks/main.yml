---
- name: Check the inventory and make the plan
  rpma.testbed.plan:
    suites: "{{ testbed_suites }}"
    profile: "{{ testbed_profile }}"
    precision: "{{ testbed_precision }}"
    margin: "{{ compare_margin | default('') }}"
    points: "{{ testbed_points }}"
    series: "{{ testbed_series }}"
    sweeps: "{{ testbed_sweeps }}"
    x: "{{ testbed_x }}"
    vary: "{{ testbed_vary }}"
    variants: "{{ testbed_variants }}"
    variant_hosts: "{{ testbed_variant_hosts }}"
    repeats: "{{ testbed_repeats }}"
    run: "{{ testbed_run }}"
    results_dir: "{{ testbed_results_dir }}"
    attempts: "{{ testbed_attempts }}"
    give_up_after: "{{ testbed_give_up_after }}"
    stop_by: "{{ testbed_stop_by | default('', true) | string }}"
    pairs: "{{ testbed_pairs }}"
    timeline: "{{ testbed_timeline }}"
    budget: "{{ testbed_budget }}"
    note: "{{ testbed_note }}"
    hooks:
      before: "{{ testbed_before_point }}"
      after: "{{ testbed_after_point }}"
    take_over: "{{ lease_take_over | default('') | string }}"
    measures: "{{ __testbed_measures | default(false) }}"
    gate: "{{ __testbed_gate | default({}) }}"
    show: "{{ __testbed_show | default(false) }}"
  run_once: true # noqa: run-once[task]
  register: testbed_plan
