---
job_paths_named: []
job_paths_allow_erase: "{{ testbed_allow_erase | default([]) }}"
