---
- name: Converge
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.block

    - name: Find it described
      ansible.builtin.assert:
        that: block_found.block.drive.medium == 'emulated NVMe'
