---
- name: Load the CPUs, and read the load back
  rpma.testbed.cpu_load:
    name: "{{ inventory_hostname }}"
    cpus: "{{ testbed_state.cpus | default(target_cpu_load_cpus) }}"
    percent: "{{ testbed_state.percent | default(target_cpu_load_percent) }}"
  register: target_cpu_load_found
