---
# provision.yml as a whole. It leaves the VMs provisioned, for tests/vms/test_runs_on_vms.py.
ansible:
  playbooks:
    converge: ../../playbooks/provision.yml
scenario:
  test_sequence: [check, verify, converge, idempotence]
