---
# A host learns that its partner has failed only once a block has been left, hence two of them.
- name: Get ready where it is this host's turn
  when: inventory_hostname in __benchmark_round.pairs
  block:
    - name: Enter the stage's state
      ansible.builtin.include_tasks: enter.yml
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml

- name: Work there
  when: inventory_hostname in __benchmark_round.pairs
  block:
    - name: Measure the points
      ansible.builtin.include_tasks: steps.yml
      vars:
        __benchmark_steps: "{{ __benchmark_points | flatten }}"
      when: __benchmark_going and not __benchmark_hooked

    # Pairs run side by side only through the same items.
    - name: Measure them between the user's tasks
      ansible.builtin.include_tasks: point.yml
      loop: "{{ range(__benchmark_round.most_points if __benchmark_hooked else 0) | list }}"
      loop_control:
        loop_var: __benchmark_index
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml

- name: Clear up there
  when: __benchmark_stage.role != '' and inventory_hostname in __benchmark_round.pairs and __benchmark_halt == ''
  block:
    - name: Leave the stage's state
      ansible.builtin.include_tasks: take_away.yml
  rescue:
    - name: Stop the pair
      ansible.builtin.import_tasks: halt.yml

- name: Look again
  ansible.builtin.include_tasks: stage.yml
