---
- name: Show the runs
  rpma.testbed.status:
    run: "{{ testbed_run | default('') }}"
    results_dir: "{{ testbed_results_dir | default('results') }}"
  run_once: true # noqa: run-once[task]
