---
# With hooks, each point is a batch of its own.
- name: Prepare the point
  when: inventory_hostname in __benchmark_batch.busy
  block:
    - name: Describe the point
      rpma.testbed.run_hook:
        moment: before
        course: "{{ __benchmark_course }}"
        pair: "{{ __benchmark_pair }}"
        timeout: "{{ __benchmark_reconnect }}"
        grace_seconds: "{{ __benchmark_grace }}"
      register: testbed_point # noqa: var-naming[no-role-prefix]
      when: __benchmark_going

    - name: Run the user's tasks before the point
      ansible.builtin.include_tasks: "{{ testbed_plan.settings.hooks.before }}"
      when: __benchmark_due and testbed_plan.settings.hooks.before is defined
  rescue:
    - name: Stop the pair
      ansible.builtin.include_tasks: halt.yml
