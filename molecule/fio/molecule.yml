---
# The fio role in a bare Debian root file system, at native speed. tests/in-bare-root supplies BARE_ROOT.
prerun: false
ansible:
  cfg:
    defaults:
      display_skipped_hosts: false
      callback_result_format: yaml
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
scenario:
  test_sequence:
    # There is nothing to destroy. This makes molecule forget that it prepared the last run's root file system.
    - destroy
    - check
    - prepare
    - converge
    - idempotence
    - verify
