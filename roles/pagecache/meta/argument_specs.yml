---
argument_specs:
  main:
    short_description: Overwrite a block device with ext4, mounted without DAX, and a file for each of fio's jobs
    description:
      - Exports C(pagecache_state.directory). The next run, restore.yml or a reboot unmounts it.
    examples: |
      - name: Write 8 GiB of files to our own PMem namespace
        hosts: targets
        become: true
        vars:
          pagecache_device: pmem
          pagecache_size: 8589934592
        roles:
          - rpma.testbed.pagecache
    options:
      pagecache_device:
        description: A path, or V(pmem). A run sets it.
        type: str
      pagecache_node:
        description: The NUMA node whose CPUs and memory are counted. By default the benchmark's.
        type: int
      pagecache_jobs_per_cpu:
        description: The files for each of its CPUs. A run sets it.
        type: int
      pagecache_memories:
        description: The size of all files, in multiples of its memory. A run sets it.
        type: float
      pagecache_size:
        description: Unless it is 0, the size of all files instead. A run sets it.
        type: int
      pagecache_allow_erase:
        description: The devices that may be overwritten. By default C(testbed_allow_erase).
        type: raw
  enter:
    short_description: Provide the files for a run's points
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(device), C(jobs_per_cpu), and C(memories) or C(size).
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
