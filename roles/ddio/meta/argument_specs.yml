---
argument_specs:
  main:
    short_description: Read or switch DDIO on the root port above the NIC
    description: Exports C(ddio_found.ddio). On a root port that it does not know, it writes nothing.
    options:
      ddio_interface:
        description: The interface on the test link. By default C(testbed_interface).
        type: str
      ddio_root_port:
        description: The root port's PCI address. By default C(testbed_root_port), or else discovered.
        type: str
      ddio_state:
        description: C(on), C(off), C(restored) for the state before the first switch, or C(unchanged).
        type: raw
        default: unchanged
