---
argument_specs:
  main:
    short_description: Cut a target's power during writes
    description:
      - This entry point cuts nothing. It fails unless the power can be cut, and the cut would hit only this host.
      - durability.yml makes the cuts. A server is cut through C(bios_bmc), unless the two commands are set.
    examples: |
      - name: Check that the targets' power can be cut
        hosts: targets
        become: true
        roles:
          - rpma.testbed.durability
    options:
      testbed_allow_power_cut:
        description: The names of the targets whose power may be cut.
        type: raw
      durability_cuts:
        description: The cuts for each series. V(auto) is 10, or 1 under the profile smoke.
        type: raw
        default: auto
      durability_off_command:
        description: A shell command that takes the host's power away, such as at a PDU. It runs on C(bios_delegate).
        type: str
        default: ""
      durability_on_command:
        description: A shell command that gives the power back, after which the host must boot by itself.
        type: str
        default: ""
      durability_off_seconds:
        description: How long the power stays off. By default 10 s, and no time on the VMs.
        type: raw
      durability_port:
        description: The TCP port on which the target exports the control's file.
        type: int
        default: 4421
  enter:
    short_description: Set up the control of a cut
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(size) of the control's file.
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
