---
pagecache_device: "{{ testbed_state.device | default('pmem') }}"
pagecache_node: "{{ numa_found.binding.node | default(0) }}"
pagecache_jobs_per_cpu: "{{ testbed_state.jobs_per_cpu | default(1) }}"
pagecache_memories: "{{ testbed_state.memories | default(2) }}"
pagecache_size: "{{ testbed_state.size | default(0) }}"
pagecache_allow_erase: "{{ testbed_allow_erase | default([]) }}"
