---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Switch DDIO in every way
      ansible.builtin.include_tasks: tasks/case.yml
      loop:
        - { state: "on", dry: true, changed: true, bytes: ["00", "01"] }
        - { state: "on", dry: false, changed: true, bytes: ["80", "00"] }
        - { state: restored, dry: false, changed: true, bytes: ["00", "00"] }
        - { state: false, dry: false, changed: true, bytes: ["00", "01"] }
      loop_control:
        loop_var: case

    - name: Refuse another port than the NIC's
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: is not above test0
        ddio_root_port: "0000:00:00.0"

    - name: Refuse a switch that only a person can make
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: ddio_declared=off
        ddio_method: bios

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
