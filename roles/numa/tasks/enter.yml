---
# Nothing on the host changes. The NIC's interrupts stay on its own node.
- name: Bind a process to the node, and read its binding back
  rpma.testbed.numa_binding:
    interface: ""
    rails: "{{ testbed_state.rails }}"
    needed_bytes: "{{ numa_needed_bytes }}"
    irqs: false
    lift_memlock: "{{ testbed_state.for_rdma }}"
  register: __numa_bound
  failed_when: __numa_bound is failed or __numa_bound.rails | selectattr('fault', 'defined') | list != []

- name: Export the binding as it was read back
  ansible.builtin.set_fact:
    testbed_entered: # noqa: var-naming[no-role-prefix]
      value: "{{ 'local' if __numa_bound.binding.node in testbed_state.local else 'remote' }}"
      facts: "{{ dict(testbed_state.sections | zip(__numa_bound.rails | map(attribute='binding'))) }}"
