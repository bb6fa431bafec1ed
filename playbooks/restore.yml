---
# It makes no plan, so it also works on one end of a pair, and with an inventory that names only the hosts.
- name: Require hosts
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Start the VMs
  ansible.builtin.import_playbook: virtual_up.yml
  vars:
    virtual_testbed_needed: true

- name: Restore
  hosts: initiators:targets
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
      block:
        - name: Take the lease
          ansible.builtin.import_role:
            name: rpma.testbed.lease
          vars:
            lease_purpose: restoring
          any_errors_fatal: true

        - name: Restore
          ansible.builtin.import_role:
            name: rpma.testbed.provision
            tasks_from: restore
      always:
        - name: Release the lease
          ansible.builtin.import_role:
            name: rpma.testbed.lease
            tasks_from: release
            rolespec_validate: false
