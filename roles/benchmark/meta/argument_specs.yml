---
argument_specs:
  main:
    short_description: Run the preflight, measure the plan and write the run's folder
    description: It needs provisioned hosts, and the C(testbed_plan) that the testbed role exports.
    examples: |
      - name: Measure a suite on hosts that are provisioned
        hosts: initiators:targets
        become: true
        vars:
          testbed_suites: read
          testbed_profile: smoke
        roles:
          - rpma.testbed.testbed
          - rpma.testbed.benchmark
        post_tasks:
          - name: Release the lease
            ansible.builtin.import_role:
              name: rpma.testbed.lease
              tasks_from: release
    options:
      benchmark_port:
        description: The servers' first port. fio takes one more for each further thread.
        type: int
        default: 7204
      benchmark_grace_seconds:
        description: How long a server may take to listen, and how far a client may overrun, before it is ended.
        type: raw
        default: 120
      benchmark_reconnect_seconds:
        description: How long a host that does not answer is waited for, before its pair stops.
        type: raw
        default: 900
