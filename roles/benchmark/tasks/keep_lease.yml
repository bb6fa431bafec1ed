---
- name: Keep off a host that someone else has taken over
  rpma.testbed.lease:
    state: kept
    seconds: "{{ lease_seconds | rpma.testbed.seconds('lease_seconds') }}"
    # A host that is gone has been waited for already.
    timeout: "{{ [__benchmark_reconnect | float, 60] | min }}"
