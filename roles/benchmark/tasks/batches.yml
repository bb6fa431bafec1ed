---
# The number of batches depends on the results, and Ansible must know a loop's length before it starts. So this file
# includes itself if more are needed than were foreseen. Each level makes every task within it slower, so each has room
# for at least as many as all before it. A last batch may have no points, and only take fixtures away.
- name: Make room for more batches
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ range([__benchmark_batch.foreseen + 1, __benchmark_batch.number] | max) | list }}"
  loop_control:
    loop_var: __benchmark_room

- name: Go on with the batches that are left
  ansible.builtin.include_tasks: batches.yml
  when: __benchmark_batch.steps != []
