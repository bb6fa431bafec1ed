---
- name: Hold the results against the suites' expectations
  rpma.testbed.run_verdict:
    folder: "{{ benchmark_run.folder }}"
    pairs: "{{ testbed_plan.pairs }}"
  run_once: true # noqa: run-once[task]
  when: testbed_plan.has_expectations
