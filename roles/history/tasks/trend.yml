---
- name: Follow the metrics over the runs
  rpma.testbed.trend:
    samples: "{{ testbed_samples | default([]) }}"
    metrics: "{{ trend_metrics }}"
    series: "{{ testbed_series | default([]) }}"
    run: "{{ testbed_run | default('') }}"
    results_dir: "{{ testbed_results_dir | default('results') }}"
  run_once: true # noqa: run-once[task]
  register: history_trend
