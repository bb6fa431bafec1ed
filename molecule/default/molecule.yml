---
# The roles and playbooks against a pair of VMs of the tests' own, so that those of `make run` are left alone.
prerun: false
ansible:
  cfg:
    defaults:
      strategy: rpma.testbed.mitogen
      deprecation_warnings: false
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
  playbooks:
    create: ../../playbooks/virtual_up.yml
    converge: ../../playbooks/provision.yml
    destroy: ../../playbooks/virtual_down.yml
scenario:
  test_sequence:
    - destroy
    - create
    - check
    - verify verify_untouched.yml
    - converge
    - idempotence
    - verify
    - side_effect
    - destroy
