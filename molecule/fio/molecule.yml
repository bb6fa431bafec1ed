---
# The fio role in a bare Debian root file system, at native speed. tests/in-bare-root supplies BARE_ROOT.
ansible:
  cfg:
    defaults:
      strategy: ansible.builtin.linear
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/common/inventory
scenario:
  test_sequence:
    # There is nothing to destroy. This makes molecule forget that it prepared the last run's root file system.
    - destroy
    - check
    - prepare
    - converge
    - idempotence
    - verify
