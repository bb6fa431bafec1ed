---
argument_specs:
  main:
    short_description: Try each factor on the hosts, and design the screening of those that work
    description: It needs a plan and provisioned hosts, and puts back all that it tries. C(tune.yml) does the rest.
    examples: |
      - name: Find the tunings that matter
        ansible.builtin.import_playbook: rpma.testbed.tune
    options:
      tune_factors:
        description: >-
          Further factors, or other values for the usual ones. Each is a host state, a sysctl or a file in C(/sys), with two values.
        type: raw
        default: {}
      tune_without:
        description: The factors to leave alone.
        type: raw
        default: []
