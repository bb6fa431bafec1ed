---
- name: Combine runs by memory population
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:

    - name: Combine
      ansible.builtin.import_role:
        name: rpma.testbed.compare
        tasks_from: populations
