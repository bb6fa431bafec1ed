---
- name: Find the rails, unless another role has
  ansible.builtin.include_role:
    name: rpma.testbed.roce
    tasks_from: locate
    rolespec_validate: false
  when: testbed_rails is defined and roce_located is not defined and __testbed_mode is not defined

- name: Keep the benchmark and the NIC's interrupts on the NIC's node
  rpma.testbed.numa_binding:
    mode: "{{ __testbed_mode | default('apply') }}"
    tuning: "{{ testbed_tuning | default('report') }}"
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    interface: "{{ numa_interface }}"
    rails: "{{ roce_located.rails | default([]) }}"
    node: "{{ numa_node }}"
    needed_bytes: "{{ numa_needed_bytes }}"
    irqs: "{{ numa_irqs }}"
    lift_memlock: "{{ numa_for_rdma }}"
  register: numa_found
