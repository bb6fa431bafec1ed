---
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml

- name: Audit
  hosts: testbed_in_use
  gather_facts: false
  become: true
  tasks:
    - name: Audit
      ansible.builtin.import_role:
        name: rpma.testbed.provision
        tasks_from: audit
