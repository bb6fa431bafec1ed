---
- name: Take the job file's paths through the erase gate
  rpma.testbed.job_paths:
    paths: "{{ job_paths_named }}"
    allow_erase: "{{ job_paths_allow_erase }}"
  register: job_paths_found
