---
- name: Check that the hosts are ready
  any_errors_fatal: true
  block:
    - name: Take the lease
      ansible.builtin.import_role:
        name: rpma.testbed.lease
      vars:
        lease_purpose: "{{ __benchmark_purpose }}"
        lease_seconds: "{{ testbed_plan.seconds }}"

    - name: End what an interrupted run left behind
      rpma.testbed.run_cleanup:

    - name: Verify the hosts
      ansible.builtin.include_role:
        name: rpma.testbed.provision
        tasks_from: verify

    - name: Keep the host's record
      ansible.builtin.import_tasks: keep_record.yml

    - name: Note the kernel that variants call the current one
      ansible.builtin.set_fact:
        __benchmark_own_kernel: "{{ __benchmark_host.system.kernel }}"

    - name: Open the run's folder
      rpma.testbed.run_open:
        plan: "{{ testbed_plan.file }}"
        settings: "{{ testbed_plan.settings }}"
        pairs: "{{ testbed_plan.pairs }}"
        hosts: "{{ __benchmark_hosts }}"
        take_over: "{{ lease_take_over | string }}"
      run_once: true # noqa: run-once[task]
      register: benchmark_run

- name: Measure
  block:
    - name: Run the preflight
      ansible.builtin.include_tasks: preflight.yml
      loop: "{{ benchmark_run.preflight }}"
      loop_control:
        loop_var: __benchmark_stage

    - name: Go through the stages
      ansible.builtin.include_tasks: stage.yml
      loop: "{{ benchmark_run.stages }}"
      loop_control:
        loop_var: __benchmark_stage
  always:
    # The results are written even if this fails.
    - name: End the run
      block:
        - name: Leave the host as it was
          ansible.builtin.import_tasks: leave.yml
      always:
        - name: Write the results
          ansible.builtin.import_tasks: close.yml
          when: not benchmark_run.complete
