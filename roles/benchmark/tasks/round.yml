---
# A host learns that its partner has failed only once a block has been left, hence two of them.
- name: Prepare the hosts that have points in this pass
  when: inventory_hostname in __benchmark_round.hosts
  block:
    - name: Enter the stage's state
      ansible.builtin.import_tasks: enter.yml
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml

- name: Measure the points of this pass
  when: inventory_hostname in __benchmark_round.hosts
  block:
    # Pairs run side by side only through the same items.
    - name: Measure each batch of points in one loop
      ansible.builtin.include_tasks: steps.yml
      loop: "{{ range(0 if __benchmark_round.has_hooks else __benchmark_round.most_batches) | list }}"
      loop_control:
        loop_var: __benchmark_index
      when: __benchmark_going

    # With hooks, each point is a batch of its own.
    - name: Measure each point between the user's tasks
      ansible.builtin.include_tasks: point.yml
      loop: "{{ range(__benchmark_round.most_batches if __benchmark_round.has_hooks else 0) | list }}"
      loop_control:
        loop_var: __benchmark_index
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml

- name: Clean up after the pass
  when: __benchmark_stage.fixtures != [] and inventory_hostname in __benchmark_round.hosts and __benchmark_halt == ''
  block:
    - name: Take the stage's fixtures away
      ansible.builtin.include_tasks: take_away.yml
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml
