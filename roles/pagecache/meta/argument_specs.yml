---
argument_specs:
  main:
    short_description: Overwrite a block device with ext4, mounted without DAX, and a file for each of fio's jobs
    description:
      - Exports C(pagecache_state.directory). The next run, restore.yml or a reboot unmounts it.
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
