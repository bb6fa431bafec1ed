---
- name: Verify
  hosts: bare
  gather_facts: false
  tasks:
    - name: Find every program that the roles call
      ansible.builtin.command: which {{ item }}
      loop: [daxctl, dmidecode, ethtool, ib_read_bw, ibv_devinfo, ip, modprobe, mstconfig, ndctl, ping, rdma, ss]
      changed_when: false

    - name: Refuse to install where that is not allowed, and list what is missing
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: lacks dpkg-dev, gcc, .*librpma-dev
        refusing_role: fio
        testbed_allow_install: false

    - name: Find it still missing
      ansible.builtin.command: test ! -e /usr/bin/gcc
      changed_when: false
