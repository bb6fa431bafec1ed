---
- name: Pay what any playbook pays to reach the hosts
  hosts: initiators:targets
  gather_facts: false
  become: true
  tasks:
    - name: Call one module
      ansible.builtin.ping:
