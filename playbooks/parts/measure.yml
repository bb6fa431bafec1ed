---
- name: Measure
  hosts: initiators:targets
  gather_facts: false
  become: true
  tasks:
    - name: Run the plan
      ansible.builtin.import_role:
        name: rpma.testbed.benchmark
      when: not ansible_check_mode
