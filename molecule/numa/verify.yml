---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Move the NIC's interrupts off its node
      ansible.builtin.shell: >-
        for irq in $(ls /sys/bus/pci/devices/0000:81:00.0/msi_irqs); do echo 0 >/proc/irq/$irq/smp_affinity_list; done
      changed_when: true

    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.numa

    - name: Read them
      ansible.builtin.shell: >-
        for irq in $(ls /sys/bus/pci/devices/0000:81:00.0/msi_irqs); do cat /proc/irq/$irq/smp_affinity_list; done
      changed_when: false
      register: irqs

    - name: Run a process with the prefix
      ansible.builtin.command:
        argv: "{{ numa_found.binding.prefix + ['sh', '-c', 'numactl --show; ulimit -l; systemctl show irqbalance -P ActiveState'] }}"
      changed_when: false
      register: bound

    - name: Find all on node 1, and irqbalance stopped
      ansible.builtin.assert:
        that:
          - irqs.stdout_lines | unique == ['1']
          - "['policy: bind', 'physcpubind: 1', 'membind: 1', 'unlimited', 'inactive'] is subset(bound.stdout_lines | map('trim'))"

    - name: Refuse a node that is not there
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: no NUMA node 2
        numa_node: 2

    - name: Refuse a plan that does not fit the node
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: of memory to spare
        numa_needed_bytes: 4294967296

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
