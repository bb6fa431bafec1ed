---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Find the argument in the boot menu, and not in force
      ansible.builtin.shell: >-
        grep -q testbed.probe=1 /boot/grub/grub.cfg && ! grep -q testbed.probe /proc/cmdline
      changed_when: false

    - name: Ask the role
      ansible.builtin.include_role:
        name: rpma.testbed.cpu

    - name: Find that it waits, and that the rest does not apply
      ansible.builtin.assert:
        that:
          - cpu_found.settings | map(attribute='status') == ['waits for a reboot'] + ['not applicable'] * 3

    - name: Refuse what the shell would expand
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: is not a kernel argument
        cpu_kernel_arguments: ["a=$(id)"]

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
