---
# A host learns that its partner has failed only once a block has been left, so each part is one.
- name: Prepare the hosts for a new pass
  when: __benchmark_batch.begins_pass and inventory_hostname in __benchmark_batch.busy
  block:
    - name: Enter the state of the pass
      ansible.builtin.include_tasks: enter.yml
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml

# With hooks, each point is a batch of its own.
- name: Run the user's tasks before the point
  ansible.builtin.include_tasks: before_point.yml
  when: __benchmark_batch.has_hooks and inventory_hostname in __benchmark_batch.busy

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
      ansible.builtin.import_tasks: halt.yml

- name: Run the user's tasks after the point
  ansible.builtin.include_tasks: after_point.yml
  when: __benchmark_batch.has_hooks and inventory_hostname in __benchmark_batch.busy and __benchmark_due

- name: Choose what follows
  ansible.builtin.import_tasks: choose.yml

- name: Clean up after a pass that has ended
  when: inventory_hostname in __benchmark_batch.ended and __benchmark_halt == ''
  block:
    - name: Take the fixtures of the pass away
      ansible.builtin.include_tasks: take_away.yml
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml
