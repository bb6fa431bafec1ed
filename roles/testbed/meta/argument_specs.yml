---
argument_specs:
  main:
    short_description: Check the inventory and make the plan, contacting no host
    description: Exports C(testbed_plan), from which the other roles take their peers and sizes.
    options: &options
      testbed_suites:
        description: Names of suites or paths of suite files, as a list or comma-separated.
        type: raw
        default: [read, write, mix]
      testbed_profile:
        description: C(full) for the published method, or C(smoke) for a short check of every series.
        type: str
        default: full
      testbed_points:
        description: The ids of the points to measure, as a list or comma-separated. C(plan.yml) prints them.
        type: raw
        default: all
      testbed_repeats:
        description: How often each point is measured. Each repeat is a pass over all points.
        type: int
        default: 1
      testbed_run:
        description: The run's name. By default a time stamp. The name of an existing run resumes it.
        type: raw
        default: ""
      testbed_results_dir:
        description: Where runs go, relative to the current directory.
        type: str
        default: results
      testbed_attempts:
        description: How often a point is tried before it counts as failed.
        type: int
        default: 2
  show:
    short_description: Print the points and the expected duration
    description: With O(testbed_run), it also writes that run's C(plan.json).
    options: *options
