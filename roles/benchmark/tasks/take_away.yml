---
- name: Make sure that the host is still ours
  ansible.builtin.import_tasks: keep_lease.yml

- name: Take away what the clients used
  rpma.testbed.run_cleanup:
  when: inventory_hostname == __benchmark_pair.initiator

- name: Take away what the servers offered
  rpma.testbed.run_cleanup:
  when: inventory_hostname == __benchmark_pair.target
