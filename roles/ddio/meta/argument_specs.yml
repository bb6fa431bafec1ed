---
argument_specs:
  main:
    short_description: Read or switch DDIO for the NIC, on its root port or through the BIOS
    description: Exports C(ddio_found.ddio). It writes to no unknown port, and reboots only with C(testbed_allow_reboot).
    examples: |
      - name: Switch DDIO off for the NIC
        hosts: targets
        become: true
        vars:
          ddio_interface: ens1f0
          ddio_state: "off"
        roles:
          - rpma.testbed.ddio
    options:
      ddio_interface:
        description: The interface on the test link, or its PCI address. By default C(testbed_interface).
        type: str
      ddio_root_port:
        description: The root port's PCI address. By default C(testbed_root_port), or else discovered.
        type: str
      ddio_state:
        description: C(on), C(off), C(restored) for the state before the first switch, or C(unchanged).
        type: raw
        default: unchanged
      ddio_method:
        description: V(bios) for a CPU that has the switch there and is not known for it. V(none) never switches.
        type: str
        default: auto
        choices: [auto, bios, none]
      ddio_declared:
        description: C(on) or C(off), as you have set it by hand. Results say that it was only declared.
        type: raw
        default: ""
  enter:
    short_description: Switch DDIO for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. V(on), V(off), V(unchanged) or V(restored).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
