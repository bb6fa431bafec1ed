---
- name: Provision
  hosts: testbed_in_use
  gather_facts: false
  become: true
  tasks:
    - name: Turn the host on, if a run has left it off
      ansible.builtin.include_role:
        name: rpma.testbed.durability
        tasks_from: recover
        rolespec_validate: false
      when: not ansible_check_mode and (testbed_cache_dir | default('~/.cache/rpma-testbed') ~ '/power') | expanduser is directory

    - name: Hold the lease
      any_errors_fatal: true
      block:
        - name: Take the lease
          ansible.builtin.import_role:
            name: rpma.testbed.lease
          vars:
            lease_purpose: provisioning

        - name: Make sure that the target's power can be cut
          ansible.builtin.include_role:
            name: rpma.testbed.durability
          when: testbed_plan.cuts_power and inventory_hostname in testbed_plan.targets

        - name: End what an interrupted run left behind
          rpma.testbed.run_cleanup:
          when: not ansible_check_mode

        - name: Provision
          ansible.builtin.import_role:
            name: rpma.testbed.provision

        - name: Keep the lease for the run that follows
          ansible.builtin.set_fact:
            __testbed_keeps_lease: "{{ __testbed_measures | default(false) }}"
      always:
        - name: Release the lease
          ansible.builtin.import_role:
            name: rpma.testbed.lease
            tasks_from: release
            rolespec_validate: false
          when: not __testbed_keeps_lease | default(false)
