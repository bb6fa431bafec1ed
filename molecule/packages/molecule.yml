---
# What the roles install, in a bare Debian root file system. The VMs' image has it all, and would hide a gap.
ansible:
  cfg:
    defaults:
      strategy: ansible.builtin.linear
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/common/inventory
scenario:
  test_sequence: [check, converge, idempotence, verify]
