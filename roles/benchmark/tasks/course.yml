---
- name: Choose the first batch of points
  ansible.builtin.import_tasks: choose.yml

- name: Measure batch after batch
  ansible.builtin.include_tasks: batches.yml
  when: __benchmark_batch.steps != []
