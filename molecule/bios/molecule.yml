---
# Stand-ins for a Dell's BMC and for syscfg, with the real community.general. The host is a bare root file system.
ansible:
  cfg:
    defaults:
      strategy: ansible.builtin.linear
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/common/inventory
scenario:
  test_sequence: [side_effect, check, converge, idempotence, verify, cleanup]
