---
- name: Install
  hosts: bare
  gather_facts: false
  tasks:
    # The root file system shares this machine's kernel, so the role must stop before it changes a setting.
    - name: Install what the roce role needs, until it refuses the interface
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        __testbed_mode: install
        refusing_role: roce
        refusal: lo has no RDMA device
        roce_interface: lo
        roce_address: 127.0.0.1
      when: not ansible_check_mode

    - name: Install what the other roles need where they find the hardware
      rpma.testbed.packages:
        names: [daxctl, dmidecode, mstflint, ndctl, numactl, util-linux]
      register: installing

    - name: Find that a dry run lists them and installs none
      ansible.builtin.assert:
        that: ('ndctl' in installing.missing) and (ansible_host ~ '/usr/bin/ndctl') is not exists
      when: ansible_check_mode
