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

    # Provisioning has just done both, and has held the lease since.
    - name: Read the hosts, unless this playbook has provisioned them
      when: not __testbed_keeps_lease | default(false)
      block:
        - name: End what an interrupted run left behind
          rpma.testbed.run_cleanup:

        - name: Verify the hosts
          ansible.builtin.include_role:
            name: rpma.testbed.provision
            tasks_from: verify
            rolespec_validate: false

    - name: Note how the run has found the host
      ansible.builtin.set_fact:
        __benchmark_host: "{{ provision_found.record }}"
        __benchmark_boot: "{{ numa_found.boot_id }}"
        __benchmark_halt: ""
        # Variants call it the current one.
        __benchmark_own_kernel: "{{ provision_found.facts.system.kernel }}"
        # A later run in this playbook must read the hosts for itself.
        __testbed_keeps_lease: false # noqa: var-naming[no-role-prefix]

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
        loop_var: __benchmark_preflight

    - name: Measure the plan
      ansible.builtin.include_tasks: course.yml
      when: not benchmark_run.complete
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

        - name: Hold the results against the suites' expectations
          rpma.testbed.run_verdict:
            folder: "{{ benchmark_run.folder }}"
            pairs: "{{ testbed_plan.pairs }}"
          run_once: true # noqa: run-once[task]
          when: testbed_plan.has_expectations
