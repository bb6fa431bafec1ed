---
- name: Verify the link
  ansible.builtin.import_role:
    name: rpma.testbed.roce
    tasks_from: verify

- name: Verify the binding and the memory
  ansible.builtin.import_role:
    name: rpma.testbed.numa
    tasks_from: verify

- name: Verify the engines
  ansible.builtin.import_role:
    name: rpma.testbed.fio
    tasks_from: verify

- name: Verify the namespaces
  ansible.builtin.import_role:
    name: rpma.testbed.pmem
    tasks_from: verify
  when: testbed_plan.needs[inventory_hostname].pmem_bytes > 0

- name: Read DDIO
  ansible.builtin.import_role:
    name: rpma.testbed.ddio
  vars:
    ddio_state: unchanged
  when: inventory_hostname in testbed_plan.targets

- name: Describe the system
  rpma.testbed.system_info:
  register: __benchmark_system

- name: Gather the findings for the manifest
  ansible.builtin.set_fact:
    __benchmark_host:
      system: "{{ __benchmark_system.system }}"
      link: "{{ roce_found.link }}"
      numa: "{{ numa_found.binding }}"
      fio: "{{ fio_found.fio }}"
      pmem: "{{ pmem_found.pmem | default(none) }}"
      ddio: "{{ ddio_found.ddio | default(none) }}"

# Under delegation, an ansible_host that is made from inventory_hostname would name the delegating host.
- name: Pin the host's address
  ansible.builtin.set_fact:
    ansible_host: "{{ ansible_host }}" # noqa: var-naming[no-role-prefix]
