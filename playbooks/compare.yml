---
- name: Compare
  hosts: localhost
  gather_facts: false
  roles:
    - rpma.testbed.compare
