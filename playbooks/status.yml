---
- name: List the runs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:

    - name: Read the runs
      ansible.builtin.import_role:
        name: rpma.testbed.history
