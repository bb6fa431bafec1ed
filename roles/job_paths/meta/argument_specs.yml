---
argument_specs:
  main:
    short_description: Check that the paths of a job file may be overwritten
    description: Changes nothing, and fails for a path that lacks consent or is in use.
    examples: |
      - name: Check that the paths of a job file may be overwritten
        hosts: targets
        become: true
        vars:
          job_paths_named: [/mnt/scratch/data]
          job_paths_allow_erase: [/mnt/scratch]
        roles:
          - rpma.testbed.job_paths
    options:
      job_paths_named:
        description: The absolute paths of files, folders and devices.
        type: list
        elements: str
        default: []
      job_paths_allow_erase:
        description: What may be overwritten. By default C(testbed_allow_erase).
        type: raw
  enter:
    short_description: Check the paths that a run's job files name
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The paths on each end.
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
