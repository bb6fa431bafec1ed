---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: targets
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Refuse a device without consent
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: Add /dev/disk/by-id/nvme-.* to testbed_allow_erase
        block_allow_erase: []

    - name: Refuse a device that is not there
      ansible.builtin.include_tasks: tasks/use.yml
      vars:
        use: { device: /dev/nvme7n1, begin: "true", end: "true", refusal: "this host has .*nvme0n1" }

    - name: Refuse a device that is in use, although it has consent
      ansible.builtin.include_tasks: tasks/use.yml
      loop:
        - { device: /dev/vda, begin: "true", end: "true", refusal: carries the system }
        - begin: mkfs.ext4 -qF /dev/nvme0n1 8M && mount /dev/nvme0n1 /mnt
          end: umount /mnt
          refusal: nvme0n1 is mounted on /mnt
        - begin: mkswap /dev/nvme0n1 8192 && swapon /dev/nvme0n1
          end: swapoff /dev/nvme0n1
          refusal: it is swap
        - begin: losetup /dev/loop0 /dev/nvme0n1
          end: losetup --detach /dev/loop0
          refusal: it is behind loop0
        - begin: cp /etc/fstab /run/fstab && echo '/dev/nvme0n1 /data ext4 noauto' >>/etc/fstab
          end: cp /run/fstab /etc/fstab
          refusal: fstab has nvme0n1 for /data
        - begin: systemd-run --unit=holder --service-type=exec --property=StandardInput=file:/dev/nvme0n1 sleep 600
          end: systemctl stop holder
          refusal: sleep
      loop_control:
        loop_var: use

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
