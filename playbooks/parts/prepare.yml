---
- name: Require hosts
  ansible.builtin.import_playbook: hosts.yml

- name: Plan
  hosts: initiators:targets
  gather_facts: false
  any_errors_fatal: true
  roles:
    - rpma.testbed.testbed
  post_tasks:
    - name: Leave out the hosts that the plan does not need
      ansible.builtin.group_by:
        key: testbed_in_use
      changed_when: false
      when: inventory_hostname in testbed_plan.hosts

- name: Start the VMs
  ansible.builtin.import_playbook: ../virtual_up.yml
  vars:
    virtual_testbed_needed: true
