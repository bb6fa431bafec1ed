---
- name: Finish the point
  when: inventory_hostname in __benchmark_batch.busy and __benchmark_due and __benchmark_halt == ''
  module_defaults:
    rpma.testbed.run_hook:
      course: "{{ __benchmark_course }}"
      pair: "{{ __benchmark_pair }}"
      timeout: "{{ __benchmark_reconnect }}"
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
        point: "{{ testbed_point.id }}"
        repeat: "{{ testbed_point.repeat }}"
        keep: "{{ __benchmark_going }}"
      when: __benchmark_hook.intact
  rescue:
    - name: Stop the pair
      ansible.builtin.include_tasks: halt.yml
