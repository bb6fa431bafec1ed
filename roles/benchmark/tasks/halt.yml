---
- name: Stop this host's pairs, and let the others go on
  ansible.builtin.set_fact:
    __benchmark_halt: >-
      {{ ansible_failed_result.results | default([]) | selectattr('failed', 'defined') | selectattr('failed')
         | map(attribute='msg', default='') | first | default(ansible_failed_result.msg | default(''), true)
         | default('A task failed.', true) }}
