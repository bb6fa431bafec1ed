---
- name: Make sure that the host is still ours
  ansible.builtin.import_tasks: keep.yml

- name: Clear up
  block:
    - name: Remove the last job
      rpma.testbed.run_sweep:
  always:
    - name: Put DDIO back
      ansible.builtin.include_role:
        name: rpma.testbed.ddio
        rolespec_validate: false
      vars:
        ddio_state: restored
      when: inventory_hostname in testbed_plan.targets

- name: Go back to the default entry
  ansible.builtin.include_role:
    name: rpma.testbed.kernel
    tasks_from: leave
    rolespec_validate: false
  when: __benchmark_booted_for is defined
