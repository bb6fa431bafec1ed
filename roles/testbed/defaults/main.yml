---
testbed_suites: [read, write, mix]
testbed_profile: adaptive
testbed_precision: 2
testbed_points: all
testbed_series: []
testbed_sweeps: []
testbed_x: {}
testbed_vary: {}
testbed_setting: {}
testbed_variants: {}
testbed_variant_hosts: both
testbed_repeats: auto
testbed_run: ""
testbed_results_dir: results
testbed_attempts: 2
testbed_give_up_after: 5
testbed_stop_by: ""
testbed_before_point: ""
testbed_after_point: ""
testbed_timeline: true
testbed_ceilings: true
testbed_budget: ""
testbed_note: ""
testbed_pairs: auto
