---
- name: Report
  hosts: localhost
  gather_facts: false
  pre_tasks:
    - name: Check the variables
      rpma.testbed.check_variables:
  roles:
    - rpma.testbed.report
