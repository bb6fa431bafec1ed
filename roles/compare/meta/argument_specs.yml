---
argument_specs:
  main:
    short_description: Compare runs or CSV files, contacting no host
    description:
      - Writes to the folder C(testbed_run) in C(testbed_results_dir), by default a new one.
      - Exports C(compare_written.path).
    examples: |
      - name: Compare two runs, and fail if the second may be 5% worse
        hosts: localhost
        gather_facts: false
        vars:
          testbed_samples: before,after
          compare_fail_beyond: 5
        roles:
          - rpma.testbed.compare
    options:
      testbed_samples:
        description:
          - Names of runs, and paths of runs or CSV files, as a list or comma-separated.
          - Or labels mapped to such lists. If a label has several, each run's mean is one sample.
        type: raw
        default: []
      testbed_compare_by:
        description: The column whose values are compared.
        type: raw
        default: run
      testbed_baseline:
        description: The value of that column that the others are compared with. By default C(history), or else the first.
        type: raw
        default: ""
      compare_history:
        description:
          - Hold the latest run, or the one in C(testbed_samples), against this many earlier runs.
          - They are the latest finished runs of the same points on the same hosts.
        type: raw
        default: ""
      compare_fail_beyond:
        description:
          - Fail unless a regression of more than this many percent is ruled out for every key.
          - Against a history, a key within the limit and its noise also passes if twice the limit is ruled out.
        type: raw
        default: ""
      compare_allow_missing:
        description: Let C(compare_fail_beyond) pass over the keys that only the baseline has. A failed point still fails it.
        type: raw
        default: false
      compare_margin:
        description: Without a significant change, a key is unchanged if its interval is within this many percent.
        type: raw
        default: 5
      compare_floor:
        description: A change of fewer percent than this counts as unchanged, even if it is significant.
        type: raw
        default: 0.5
      compare_metrics:
        description: The metrics to compare. By default all of a CSV file, and a run's main metrics and CPU time.
        type: raw
        default: []
      compare_better:
        description: Metrics mapped to C(higher) or C(lower), where their names and units do not say which is better.
        type: raw
        default: {}
      compare_ignore:
        description: Columns that are no keys, such as a time stamp.
        type: raw
        default: []
      compare_decimal_mark:
        description: C(point) or C(comma), for CSV files whose values do not show which they use.
        type: str
        default: auto
