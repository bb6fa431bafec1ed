---
argument_specs:
  main:
    short_description: Take or renew the host's lease for this playbook, or fail and say who has it
    description: It holds until an hour after its expected end, or until it is released.
    examples: |
      - name: Keep runs off the hosts during other work
        hosts: targets
        become: true
        vars:
          lease_purpose: a firmware update
          lease_seconds: 3600
        roles:
          - rpma.testbed.lease
        post_tasks:
          - name: Release the lease
            ansible.builtin.import_role:
              name: rpma.testbed.lease
              tasks_from: release
    options:
      lease_owner:
        description: Who colleagues should ask. By default the control node's user and host name.
        type: str
        default: ""
      lease_purpose:
        description: What the host is needed for.
        type: str
        default: a playbook
      lease_seconds:
        description: For how much longer.
        type: raw
        default: 1800
      lease_take_over:
        description: The ids of leases that may be taken over, comma-separated.
        type: str
        default: ""
  keep:
    short_description: Fail if this playbook took the lease and has lost it
  release:
    short_description: Release the lease, if this playbook holds it
