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
      rpma.testbed.run_sweep:

    - name: Read the hosts
      ansible.builtin.import_tasks: inspect.yml

    - name: Open the run's folder
      rpma.testbed.run_open:
        settings: "{{ testbed_plan.settings }}"
        pairs: "{{ testbed_plan.pairs }}"
        hosts: "{{ __benchmark_hosts }}"
      run_once: true # noqa: run-once[task]
      register: benchmark_run

- name: Measure
  block:
    - name: Run the preflight
      ansible.builtin.include_tasks:
        file: preflight.yml
        apply:
          any_errors_fatal: true
      loop: "{{ benchmark_run.preflight }}"
      loop_control:
        loop_var: __benchmark_stage

    - name: Note that it passed
      ansible.builtin.set_fact:
        __benchmark_measuring: true

    - name: Go through the stages
      ansible.builtin.include_tasks: stage.yml
      loop: "{{ benchmark_run.stages }}"
      loop_control:
        loop_var: __benchmark_stage
  always:
    # The results are written even if this fails.
    - name: Wind up
      block:
        - name: Keep off a host that someone else has taken over
          ansible.builtin.import_role:
            name: rpma.testbed.lease
            tasks_from: keep
          when: inventory_hostname in testbed_plan.targets

        - name: Put DDIO back
          ansible.builtin.include_role:
            name: rpma.testbed.ddio
          vars:
            ddio_state: restored
          when: inventory_hostname in testbed_plan.targets
      always:
        - name: Write the results
          ansible.builtin.import_tasks: close.yml
          when: __benchmark_measuring is defined
