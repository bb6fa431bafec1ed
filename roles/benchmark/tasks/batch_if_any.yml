---
- name: Take the batch that has been chosen
  ansible.builtin.include_tasks: batch.yml
  when: __benchmark_batch.busy != []
