---
- name: Combine the runs by population
  rpma.testbed.populations:
    samples: "{{ testbed_samples }}"
    run: "{{ testbed_run | default('') }}"
    results_dir: "{{ testbed_results_dir | default('results') }}"
  run_once: true # noqa: run-once[task]
  register: compare_written
