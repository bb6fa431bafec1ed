---
# What the scenarios share. Unless one says otherwise it uses the tests' VMs, which tests/on-vms starts.
prerun: false
ansible:
  cfg:
    defaults:
      strategy: rpma.testbed.mitogen
      deprecation_warnings: false
      internal_poll_interval: 0.01
      host_key_checking: true
      display_skipped_hosts: false
      callback_result_format: yaml
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/inventories/virtual
        - --extra-vars=virtual_testbed_name=test
scenario:
  test_sequence: [check, converge, idempotence, verify]
