---
testbed_suites: [read, write, mix]
testbed_profile: full
testbed_points: all
testbed_repeats: 1
testbed_run: ""
testbed_results_dir: results
testbed_attempts: 2
