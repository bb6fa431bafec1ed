---
- name: Measure
  block:
    # The loop runs in the first initiator's worker. Each item brings a worker to the next host on its route.
    # A point that fails is recorded, and does not fail this.
    - name: Measure the points of the batch
      rpma.testbed.run_batch:
        course: "{{ __benchmark_course }}"
        batch: "{{ __benchmark_batch.number }}"
        pair: "{{ __benchmark_pair }}"
        entered: "{{ __benchmark_pair_entered }}"
        port: "{{ benchmark_port }}"
        grace_seconds: "{{ __benchmark_grace }}"
        timeout: "{{ __benchmark_reconnect }}"
      delegate_to: "{{ __benchmark_stop | default(inventory_hostname) }}"
      loop: >-
        {{ __benchmark_batch.routes[inventory_hostname]
           if inventory_hostname in __benchmark_batch.routes and __benchmark_going else [] }}
      loop_control:
        loop_var: __benchmark_stop
  rescue:
    - name: Stop the pair
      ansible.builtin.include_tasks: halt.yml
