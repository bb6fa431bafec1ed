---
# Reads back with the real tools, and not through the modules under test.
- name: Verify the link and the binding
  hosts: virtual
  gather_facts: false
  tasks:
    - name: Check roce and numa
      ansible.builtin.import_tasks: tasks/link.yml

- name: Verify the target
  hosts: targets
  gather_facts: false
  tasks:
    - name: Check ddio
      ansible.builtin.import_tasks: tasks/ddio.yml

    - name: Check pmem
      ansible.builtin.import_tasks: tasks/pmem.yml
