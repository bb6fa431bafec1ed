---
- name: Make sure that the host is still ours
  ansible.builtin.import_tasks: keep_lease.yml

- name: Clean up after the run
  block:
    - name: Remove the last job
      rpma.testbed.run_cleanup:
  always:
    - name: Put the switched states back
      ansible.builtin.include_role:
        name: rpma.testbed.{{ __benchmark_role }}
        tasks_from: enter
        rolespec_validate: false
      vars:
        testbed_state: "{{ benchmark_run.restore[__benchmark_role][inventory_hostname] }}"
      loop: "{{ benchmark_run.restore | list }}"
      loop_control:
        loop_var: __benchmark_role
      when: inventory_hostname in benchmark_run.restore[__benchmark_role]

- name: Go back to the default boot entry
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: leave
    rolespec_validate: false
  when: __benchmark_booted_for is defined
