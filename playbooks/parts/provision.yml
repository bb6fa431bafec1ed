---
- name: Check the hosts before changing anything
  hosts: initiators:targets
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Check the link, the memory and fio
      ansible.builtin.include_role:
        name: rpma.testbed.{{ item }}
        tasks_from: check
      loop: [roce, numa, fio]

    - name: Check the namespaces
      ansible.builtin.include_role:
        name: rpma.testbed.pmem
        tasks_from: check
      when: testbed_plan.needs[inventory_hostname].pmem_bytes > 0

    - name: Check the root port
      ansible.builtin.include_role:
        name: rpma.testbed.ddio
      vars:
        ddio_state: unchanged
      when: inventory_hostname in testbed_plan.targets

# fio comes first: a source can still fail to compile, and then no setting has been touched.
# DDIO is not here, because the plan switches it per series.
- name: Provision
  hosts: initiators:targets
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - rpma.testbed.fio
    - rpma.testbed.roce
    - rpma.testbed.numa
    - role: rpma.testbed.pmem
      when: testbed_plan.needs[inventory_hostname].pmem_bytes > 0
