---
- name: Measure
  hosts: testbed_in_use
  gather_facts: false
  become: true
  tasks:
    - name: Hold the lease
      when: not ansible_check_mode
      block:
        - name: Run the plan
          ansible.builtin.import_role:
            name: rpma.testbed.benchmark
      always:
        - name: Release the lease
          ansible.builtin.import_role:
            name: rpma.testbed.lease
            tasks_from: release
            rolespec_validate: false
