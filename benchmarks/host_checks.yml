---
- name: Prepare
  ansible.builtin.import_playbook: ../playbooks/parts/prepare.yml

- name: Check the hosts as a run does, and no more
  hosts: initiators:targets
  gather_facts: false
  tasks:
    - name: Verify the hosts
      ansible.builtin.include_role:
        name: rpma.testbed.provision
        tasks_from: verify
