---
# Run by the virtual_testbed role while it builds the image, so that fio compiles at native speed.
- name: Build fio and librpmem's driver in the image's root file system
  hosts: all
  connection: community.general.chroot
  strategy: ansible.builtin.linear
  gather_facts: false
  vars:
    ansible_remote_tmp: /tmp
  roles:
    - rpma.testbed.fio
    - rpma.testbed.rpmem
