---
- name: Look at the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:

- name: Start the VMs, if the inventory is that of the virtual testbed
  hosts: all
  gather_facts: false
  tasks:
    - name: Start the VMs
      ansible.builtin.include_role:
        name: rpma.testbed.virtual_testbed
        apply:
          check_mode: false
      run_once: true # noqa: run-once[task]
      when: virtual_testbed_dir is defined and not capture_input | default('')

- name: Capture
  hosts: localhost
  gather_facts: false
  roles:
    - rpma.testbed.capture
