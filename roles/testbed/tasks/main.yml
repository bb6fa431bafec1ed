---
- name: Check the inventory and make the plan
  rpma.testbed.plan:
    suites: "{{ __testbed_suites | default(testbed_suites) }}"
    profile: "{{ testbed_profile }}"
    points: "{{ testbed_points }}"
    repeats: "{{ testbed_repeats }}"
    run: "{{ testbed_run }}"
    results_dir: "{{ testbed_results_dir }}"
    attempts: "{{ testbed_attempts }}"
    show: "{{ __testbed_show | default(false) }}"
  run_once: true # noqa: run-once[task]
  register: testbed_plan
