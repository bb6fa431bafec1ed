---
# The number of batches depends on the results, and Ansible must know a loop's length before it starts. So this file
# includes itself. Each level makes every task within it slower, so each has room for twice as many as the last.
- name: Make room for more batches
  ansible.builtin.include_tasks: batch_if_any.yml
  loop: "{{ range(__benchmark_batch.number) | list }}"
  loop_control:
    loop_var: __benchmark_room

- name: Go on with the batches that are left
  ansible.builtin.include_tasks: batches.yml
  when: __benchmark_batch.busy != []
