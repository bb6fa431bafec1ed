---
argument_specs:
  main:
    short_description: Keep CPUs busy while the host is leased
    description: Exports C(target_cpu_load_found.state). The load ends with the lease.
    examples: |
      - name: Keep CPUs busy while the host is leased
        hosts: targets
        become: true
        vars:
          target_cpu_load_cpus: 0-3
          target_cpu_load_percent: 50
        roles:
          - rpma.testbed.target_cpu_load
    options:
      target_cpu_load_cpus:
        description: The CPUs. By default those of the node to which the benchmark is bound.
        type: str
      target_cpu_load_percent:
        description: The load. With 0, any load of ours ends.
        type: int
        default: 0
  enter:
    short_description: Load the target's CPUs for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(percent), and the C(cpus).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
