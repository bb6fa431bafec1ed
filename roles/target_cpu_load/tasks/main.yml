---
- name: Load the CPUs, and read the load back
  rpma.testbed.cpu_load:
    name: "{{ inventory_hostname }}"
    # The load follows the server to a remote node.
    cpus: "{{ testbed_switched.numa.facts.numa.cpus | default(testbed_state.cpus) | default(target_cpu_load_cpus) }}"
    percent: "{{ testbed_state.percent | default(target_cpu_load_percent) }}"
  register: target_cpu_load_found
