---
- name: Keep off a host that someone else has taken over
  ansible.builtin.import_role:
    name: rpma.testbed.lease
    tasks_from: keep
    rolespec_validate: false
  vars:
    # A host that is gone has been waited for already.
    __lease_timeout: "{{ [__benchmark_reconnect | float, 60] | min }}"
