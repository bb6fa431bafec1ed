---
argument_specs:
  main:
    short_description: Set the governor, the idle states, the NICs' interrupts or values of the kernel for a run's points
    description: It has only the entry point C(enter). For a run, name the values in C(testbed_vary) or C(testbed_setting).
    examples: |
      - name: Set the governor until the next run
        hosts: targets
        become: true
        tasks:
          - name: Enter the state
            ansible.builtin.include_role:
              name: rpma.testbed.factor
              tasks_from: enter
            vars:
              testbed_state: {state: cpu_governor, value: performance}
    options: {}
  enter:
    short_description: Set one of these host states for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(state), its C(value), and the host's C(ports).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
