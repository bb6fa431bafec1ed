---
testbed_suites: [read, write, mix]
testbed_profile: full
testbed_run: ""
testbed_results_dir: results
testbed_attempts: 2
