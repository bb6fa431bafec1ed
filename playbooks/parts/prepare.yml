---
- name: Require hosts
  ansible.builtin.import_playbook: hosts.yml

- name: Plan
  hosts: initiators:targets
  gather_facts: false
  any_errors_fatal: true
  roles:
    - rpma.testbed.testbed

- name: Start the VMs
  ansible.builtin.import_playbook: ../virtual_up.yml
  vars:
    virtual_testbed_needed: true
