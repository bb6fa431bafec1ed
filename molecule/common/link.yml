---
- name: Bring the link up
  hosts: virtual
  gather_facts: false
  roles:
    - rpma.testbed.roce
