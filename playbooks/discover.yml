---
- name: Look at the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:
        needs_hosts: true

- name: Discover
  hosts: all
  gather_facts: false
  pre_tasks:
    - name: Start the VMs, if the inventory is that of the virtual testbed
      ansible.builtin.include_role:
        name: rpma.testbed.virtual_testbed
        apply:
          check_mode: false
      run_once: true # noqa: run-once[task]
      when: virtual_testbed_dir is defined
  roles:
    - rpma.testbed.discover
