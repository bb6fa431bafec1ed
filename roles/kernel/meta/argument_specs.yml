---
argument_specs:
  main:
    short_description: Check that a host can take the plan's variants
    description:
      - Changes nothing. The entry points C(boot), C(switch) and C(leave) do.
    examples: |
      - name: Boot another kernel once
        hosts: targets
        become: true
        vars:
          kernel_release: 6.12.0-1-amd64
          testbed_allow_reboot: true
        tasks:
          - name: Boot it
            ansible.builtin.import_role:
              name: rpma.testbed.kernel
              tasks_from: boot
    options:
      kernel_variants:
        description: By default the plan's.
        type: list
        elements: dict
  boot:
    short_description: Boot a kernel once, and confirm that it runs
    description:
      - Needs C(testbed_allow_reboot). The boot loader's default entry stays, so any further reset goes back to it.
    options:
      kernel_release:
        description: As C(uname -r) prints it. If it is empty, the default entry is booted.
        type: str
        default: ""
      kernel_arguments:
        description: What is added to the arguments of O(kernel_release).
        type: list
        elements: str
        default: []
  switch:
    short_description: Set a variant's values, put an earlier one's back, and drop the caches
    description:
      - Exports C(kernel_switched.variant). The values last until the next run, restore.yml or a reboot.
    options:
      kernel_switches:
        description: Paths in /sys and /proc/sys, mapped to their values.
        type: dict
        default: {}
  leave:
    short_description: Reboot into the default entry, if a variant's kernel is running
    options: {}
