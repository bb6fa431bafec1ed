---
- name: Stop the BMC
  hosts: bare
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Remove its directory, upon which it ends
      ansible.builtin.file:
        path: /srv/bmc
        state: absent
