---
argument_specs:
  main:
    short_description: Compile the probe of the suite memory
    description: Exports C(memory_found.state). A run uses it for the suite C(memory).
    examples: |
      - name: Compile the probe of the suite memory
        hosts: targets
        become: true
        roles:
          - rpma.testbed.memory
  enter:
    short_description: Compile the probe of the suite memory
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. It is empty.
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
