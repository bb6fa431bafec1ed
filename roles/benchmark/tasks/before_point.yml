---
- name: Prepare the point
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
      ansible.builtin.import_tasks: halt.yml
