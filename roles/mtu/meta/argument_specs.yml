---
argument_specs:
  main:
    short_description: Set the MTU of the test link until the next run
    description: Exports C(mtu_found.state). To set it for good, use C(roce_mtu).
    examples: |
      - name: Set the MTU of the test link until the next run
        hosts: targets
        become: true
        vars:
          mtu_link: {interface: ens1f0}
          mtu_bytes: 1500
        roles:
          - rpma.testbed.mtu
    options:
      mtu_link:
        description: The link, as the role roce exports it. By default that one.
        type: dict
      mtu_bytes:
        description: The MTU. With 0, the link gets back the one that it had.
        type: int
        default: 0
  enter:
    short_description: Set the MTU for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(bytes), and the C(link).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
