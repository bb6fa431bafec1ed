---
- name: Find the NIC's NUMA node
  ansible.builtin.include_role:
    name: rpma.testbed.numa
    tasks_from: check
  when: pmem_node == '' and numa_found is not defined
