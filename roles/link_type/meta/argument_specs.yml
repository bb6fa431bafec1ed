---
argument_specs:
  main:
    short_description: Make a Mellanox port InfiniBand or Ethernet, with a reboot if you allow one
    description: Exports C(link_type_found.state). Apply the role C(roce) afterwards, to set the link up.
    examples: |
      - name: Make both ends InfiniBand
        hosts: initiators:targets
        become: true
        vars:
          link_type_pci: "0000:3b:00.0"
          link_type_state: infiniband
          testbed_allow_reboot: true
        roles:
          - rpma.testbed.link_type
    options:
      link_type_pci:
        description: The port's PCI address. By default C(testbed_interface).
        type: str
      link_type_state:
        description: The type. With C(restored), the port gets back the one that it had.
        type: str
        choices: [infiniband, ethernet, restored]
        default: restored
  enter:
    short_description: Switch the link type for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for.
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
