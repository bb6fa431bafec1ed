---
- name: Start the BMC
  hosts: bare
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Make its directory
      ansible.builtin.file:
        path: /srv/bmc
        state: directory
        mode: "0700"

    - name: Start it
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", ../../tests/stand_ins/redfish_server.py, dell, "{{ bmc_directory }}"]
      delegate_to: localhost
      changed_when: true
