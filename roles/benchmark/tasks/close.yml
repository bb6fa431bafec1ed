---
- name: Close the run
  run_once: true # noqa: run-once[task]
  block:
    - name: Write the results
      rpma.testbed.run_close:
        course: "{{ benchmark_run.course }}"
        pairs: "{{ testbed_plan.pairs }}"
        halts: "{{ __benchmark_halts }}"
        reminder: "{{ testbed_reminder | default('') }}"
  always:
    # Failed points fail that task, and belong in the report.
    - name: Write the report
      ansible.builtin.import_role:
        name: rpma.testbed.report
      vars:
        __report_folder: "{{ benchmark_run.folder }}"
