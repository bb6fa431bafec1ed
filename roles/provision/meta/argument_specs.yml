---
argument_specs:
  main:
    short_description: Check the hosts, and take them through every provisioning role with at most one reboot
    description: It needs the C(testbed_plan) that the testbed role exports, and exports C(provision_found).
    examples: |
      - name: Provision the hosts for a suite
        hosts: initiators:targets
        become: true
        vars:
          testbed_suites: read
          testbed_allow_reboot: false
        roles:
          - rpma.testbed.testbed
          - rpma.testbed.provision
    options:
      testbed_allow_reboot: &reboot
        description: Whether a host may be rebooted. By default it may not.
        type: bool
      testbed_allow_drift: &drift
        description: Whether to go on although a setting differs from what is wanted. By default not.
        type: bool
      testbed_tuning:
        description: C(report), the default, tunes the hosts as Intel's report did. C(none) measures them as they are.
        type: str
      testbed_allow_install:
        description: Whether missing packages are installed, as by default, or only listed.
        type: bool
      testbed_package_names:
        description: This host's names for packages, by Debian's. An empty name is not needed.
        type: dict
  verify:
    short_description: Put back what a reboot has undone, and fail unless the hosts are as wanted
    options:
      testbed_allow_drift: *drift
  recheck:
    short_description: As C(verify), but a fault fails only the host that has it
    options:
      testbed_allow_drift: *drift
  audit:
    short_description: Print how the hosts differ from what is wanted, changing nothing
    options:
      testbed_audit_file:
        description: Where the JSON goes. By default C(audit.json) in C(testbed_results_dir).
        type: str
  restore:
    short_description: Return every setting to its value from before the first provisioning
    options:
      testbed_allow_reboot: *reboot
