---
# Each part is a block, so that a failure on either host is known to the other before the next.
- name: Measure one point between the user's tasks
  when: __benchmark_steps != [] and __benchmark_halt == ''
  module_defaults:
    rpma.testbed.run_hook:
      stage: "{{ __benchmark_stage }}"
      round: "{{ __benchmark_round.id }}"
      pair: "{{ __benchmark_pair }}"
      point: "{{ __benchmark_steps[0].point }}"
      grace_seconds: "{{ __benchmark_grace }}"
      timeout: "{{ __benchmark_reconnect }}"
  block:
    - name: Prepare the point
      block:
        - name: Describe the point
          rpma.testbed.run_hook:
            moment: before
          register: testbed_point # noqa: var-naming[no-role-prefix]
          when: __benchmark_going

        - name: Run the user's tasks before the point
          ansible.builtin.include_tasks: "{{ testbed_plan.settings.hooks.before }}"
          when: __benchmark_due and testbed_plan.settings.hooks.before is defined
      rescue:
        - name: Stop the pair
          ansible.builtin.import_tasks: halt.yml

    - name: Measure
      block:
        - name: Take the point's steps
          ansible.builtin.include_tasks: steps.yml
          when: __benchmark_due and __benchmark_going
      rescue:
        - name: Stop the pair
          ansible.builtin.import_tasks: halt.yml

    - name: Finish the point
      when: __benchmark_due
      block:
        - name: See whether a reboot took what the user's tasks began
          rpma.testbed.run_hook:
            moment: between
          register: __benchmark_hook

        - name: Run the user's tasks after the point
          ansible.builtin.include_tasks: "{{ testbed_plan.settings.hooks.after }}"
          when: __benchmark_hook.intact and testbed_plan.settings.hooks.after is defined

        - name: Fetch the files that the user's tasks left
          rpma.testbed.run_hook:
            moment: after
            keep: "{{ __benchmark_going }}"
          when: __benchmark_hook.intact
      rescue:
        - name: Stop the pair
          ansible.builtin.import_tasks: halt.yml
