---
argument_specs:
  main:
    short_description: Write a run's report.html and its charts, contacting no host
    description:
      - Reports on C(testbed_run), a name in C(testbed_results_dir) or a path. By default that is the latest run.
      - Exports C(report_written.path).
    examples: |
      - name: Write the report of a stored run
        hosts: localhost
        gather_facts: false
        vars:
          testbed_run: monday
        roles:
          - rpma.testbed.report
    options:
      report_reference:
        description: Whether published values are laid over the measured ones. C(auto) does that only with Optane.
        type: raw
        default: auto
      report_reparse:
        description: Whether the run's metrics and C(results.csv) are first rebuilt from its raw output.
        type: bool
        default: false
