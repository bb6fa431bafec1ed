---
- name: Write the patterns
  ansible.builtin.import_tasks: stage.yml

- name: Find the patterns in the PMem
  rpma.testbed.run_probe:
    stage: "{{ __benchmark_stage }}"
  when: inventory_hostname in testbed_plan.targets
