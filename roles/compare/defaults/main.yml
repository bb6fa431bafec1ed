---
testbed_samples: [] # noqa: var-naming[no-role-prefix]
testbed_compare_by: run # noqa: var-naming[no-role-prefix]
testbed_baseline: "" # noqa: var-naming[no-role-prefix]
compare_history: ""
compare_fail_beyond: ""
compare_allow_missing: false
compare_margin: 5
compare_floor: 0.5
compare_metrics: []
compare_better: {}
compare_ignore: []
compare_decimal_mark: auto
