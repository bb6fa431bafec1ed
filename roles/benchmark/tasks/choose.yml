---
- name: Choose the next batch of points
  rpma.testbed.run_next:
    course: "{{ __benchmark_course }}"
    halts: "{{ __benchmark_halts }}"
  run_once: true # noqa: run-once[task]
  register: __benchmark_batch
