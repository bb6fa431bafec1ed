---
- name: Compare the samples
  rpma.testbed.compare:
    samples: "{{ testbed_samples }}"
    by: "{{ testbed_compare_by }}"
    baseline: "{{ testbed_baseline }}"
    history: "{{ compare_history }}"
    run: "{{ testbed_run | default('') }}"
    results_dir: "{{ testbed_results_dir | default('results') }}"
    fail_beyond: "{{ compare_fail_beyond }}"
    allow_missing: "{{ compare_allow_missing }}"
    margin: "{{ compare_margin }}"
    floor: "{{ compare_floor }}"
    metrics: "{{ compare_metrics }}"
    better: "{{ compare_better }}"
    ignore: "{{ compare_ignore }}"
    decimal_mark: "{{ compare_decimal_mark }}"
  run_once: true # noqa: run-once[task]
  register: compare_written
