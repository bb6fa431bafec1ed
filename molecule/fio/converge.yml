---
- name: Build fio from the distribution's source
  hosts: bare
  gather_facts: false
  roles:
    - rpma.testbed.fio
