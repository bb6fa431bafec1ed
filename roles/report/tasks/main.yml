---
- name: Write the report
  rpma.testbed.report:
    run: "{{ __report_folder | default(testbed_run | default('')) }}"
    results_dir: "{{ testbed_results_dir | default('results') }}"
    reference: "{{ report_reference }}"
    reparse: "{{ report_reparse }}"
    take_over: "{{ lease_take_over | default('') | string }}"
  run_once: true # noqa: run-once[task]
  register: report_written
