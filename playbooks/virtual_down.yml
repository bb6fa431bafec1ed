---
- name: Stop the virtual testbed, if the inventory has one
  hosts: initiators:targets
  gather_facts: false
  tasks:
    - name: Stop the guests and discard their disks
      ansible.builtin.include_role:
        name: rpma.testbed.virtual_testbed
        tasks_from: down
      when: virtual_testbed_dir is defined
      run_once: true # noqa: run-once[task]
