---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: virtual
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.rpmem

    - name: Find the keys
      ansible.builtin.include_role:
        name: rpma.testbed.rpmem
        tasks_from: enter

    - name: Time local writes with the driver
      ansible.builtin.command: "{{ rpmem_found.rpmem.driver }} write dram 65536 4096 0 0.2 1"
      changed_when: false
      register: timed
      failed_when: (timed.stdout | from_json).bins.values() | sum != (timed.stdout | from_json).operations

    - name: Find that the key does not open the host's own sshd
      ansible.builtin.command: >-
        ssh -F /dev/null -i {{ rpmem_state.directory }}/key -o BatchMode=yes -o StrictHostKeyChecking=no
        -o UserKnownHostsFile=/dev/null root@{{ hostvars.target.testbed_address | split('/') | first }} true
      changed_when: false
      register: login
      failed_when: "'Permission denied' not in login.stderr"
      when: inventory_hostname == 'initiator'

    - name: Take it away
      ansible.builtin.include_role:
        name: rpma.testbed.rpmem
        tasks_from: remove

    - name: Find nothing left
      ansible.builtin.script: ../../tests/fixtures-left
      changed_when: false

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
