---
- name: Install numactl
  ansible.builtin.include_role:
    name: rpma.testbed.packages
  vars:
    packages_tools: "{{ numa_tools }}"

- name: Bind a process, unless a dry run left numactl out
  ansible.builtin.import_tasks: check.yml
  vars:
    __numa_prove: "{{ not (ansible_check_mode and packages_found.missing) }}"
