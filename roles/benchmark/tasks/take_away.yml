---
- name: Take away the fixtures of a pass that has ended
  when: inventory_hostname in __benchmark_batch.ended and __benchmark_halt == ''
  block:
    - name: Make sure that the host is still ours
      ansible.builtin.import_tasks: keep_lease.yml

    - name: Take away what the clients used
      rpma.testbed.run_cleanup:
      when: "'initiator' in __benchmark_batch.ended[inventory_hostname]"

    - name: Take away what the servers offered
      rpma.testbed.run_cleanup:
      when: "'target' in __benchmark_batch.ended[inventory_hostname]"
  rescue:
    - name: Stop the pair
      ansible.builtin.include_tasks: halt.yml
