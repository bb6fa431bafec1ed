---
- name: Measure one point between the user's tasks
  when: __benchmark_going and __benchmark_index < __benchmark_points | length
  vars:
    __benchmark_steps: "{{ __benchmark_points[__benchmark_index] }}"
  module_defaults:
    rpma.testbed.run_hook:
      stage: "{{ __benchmark_stage }}"
      round: "{{ __benchmark_round.id }}"
      pair: "{{ __benchmark_pair }}"
      point: "{{ __benchmark_steps[0].point }}"
      grace_seconds: "{{ benchmark_grace_seconds }}"
      patience: "{{ benchmark_reconnect_seconds }}"
  block:
    - name: Describe the point
      rpma.testbed.run_hook:
        moment: before
      register: testbed_point

    - name: Run the user's tasks before it
      ansible.builtin.include_tasks: "{{ testbed_plan.settings.hooks.before }}"
      when: testbed_point.due and testbed_plan.settings.hooks.before is defined

    - name: Measure it
      ansible.builtin.include_tasks: steps.yml
      when: testbed_point.due

    - name: Run the user's tasks after it
      ansible.builtin.include_tasks: "{{ testbed_plan.settings.hooks.after }}"
      when: testbed_point.due and testbed_plan.settings.hooks.after is defined

    - name: Fetch their files
      rpma.testbed.run_hook:
        moment: after
      when: testbed_point.due
