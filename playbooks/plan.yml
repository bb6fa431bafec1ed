---
- name: Require hosts
  ansible.builtin.import_playbook: parts/hosts.yml
  vars:
    __testbed_only_plans: true

- name: Plan
  hosts: initiators:targets
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Print the plan
      ansible.builtin.import_role:
        name: rpma.testbed.testbed
        tasks_from: show
