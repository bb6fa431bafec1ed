---
# Run by the virtual_testbed role while it builds the image. The guests have no mirror and compile slowly, so the
# image gets every build that a plan may ask for.
- name: Build fio and librpmem's driver in the image's root file system
  hosts: all
  connection: community.general.chroot
  strategy: ansible.builtin.linear
  gather_facts: false
  vars:
    ansible_remote_tmp: /tmp
  tasks:
    - name: Build fio with the librpma engines
      ansible.builtin.import_role:
        name: rpma.testbed.fio
      vars:
        fio_builds: [fio, fio_native]

    - name: Build fio for the storage suite
      block:
        - name: Build fio with streams.so
          ansible.builtin.import_role:
            name: rpma.testbed.fio
          vars:
            fio_builds: [fio_streams]
      rescue:
        - name: Fail, unless it is the user's source that does not fit
          ansible.builtin.fail:
            msg: "{{ ansible_failed_result.msg }}"
          when: fio_source == 'distribution'

        - name: Say that the image goes without it
          ansible.builtin.debug:
            msg: The image has no streams.so. A plan that needs it will try again in the guests, and show the error.

    - name: Build librpmem's driver
      ansible.builtin.import_role:
        name: rpma.testbed.rpmem
