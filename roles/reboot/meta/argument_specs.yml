---
argument_specs:
  main:
    short_description: Reboot once if a setting waits for that, and only with consent
    description: Exports C(reboot_done), which is skipped unless it did.
    examples: |
      - name: Add a kernel argument, and reboot if that is needed
        hosts: targets
        become: true
        vars:
          cpu_kernel_arguments: [iommu=pt]
          reboot_settings: "{{ cpu_found.settings }}"
          testbed_allow_reboot: true
        roles:
          - rpma.testbed.cpu
          - rpma.testbed.reboot
    options:
      reboot_settings:
        description: The C(settings) that provisioning roles have returned.
        type: list
        elements: dict
        required: true
      testbed_allow_reboot:
        description: Whether a host may be rebooted. By default it may not.
        type: bool
      testbed_reboot_seconds:
        description: How long a reboot may take. By default 1800.
        type: raw
