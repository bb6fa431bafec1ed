---
# Ansible forks even for a task that it skips, and keeps every task that it has loaded, which slows each later fork.
# So a batch loads only the steps that it needs. All hosts must include the same ones, or Ansible may reorder them.
# Each step is a block, because a host learns that its partner has failed only once a block has been left.
- name: Take the steps of the batch that has been chosen
  ansible.builtin.include_tasks: "{{ __benchmark_step }}.yml"
  loop: "{{ __benchmark_batch.steps }}"
  loop_control:
    loop_var: __benchmark_step
