---
- name: Make sure that the host is still ours
  ansible.builtin.import_tasks: keep_lease.yml

- name: Take away what the clients used
  rpma.testbed.run_cleanup:
  when: "'initiator' in __benchmark_batch.ended[inventory_hostname]"

- name: Take away what the servers offered
  rpma.testbed.run_cleanup:
  when: "'target' in __benchmark_batch.ended[inventory_hostname]"
