---
- name: Report
  hosts: localhost
  gather_facts: false
  roles:
    - rpma.testbed.report
