---
- name: Export the device
  rpma.testbed.nvmeof_export:
    device: "{{ nvmeof_device }}"
    allow_erase: "{{ nvmeof_allow_erase }}"
    address: "{{ __nvmeof_addresses.target }}"
    initiator: "{{ __nvmeof_addresses.initiator }}"
    transport: "{{ nvmeof_transport }}"
    port: "{{ nvmeof_port }}"
    buffered: "{{ testbed_state.buffered | default(false) }}"
  register: __nvmeof_export
  when: inventory_hostname == nvmeof_target

- name: Connect to the export
  rpma.testbed.nvmeof_connection:
    allow_install: "{{ testbed_allow_install | default(true) }}"
    package_names: "{{ testbed_package_names | default({}) }}"
    uuid: "{{ hostvars[nvmeof_target].__nvmeof_export.state.uuid }}"
    address: "{{ __nvmeof_addresses.initiator }}"
    target: "{{ __nvmeof_addresses.target }}"
    transport: "{{ nvmeof_transport }}"
    port: "{{ hostvars[nvmeof_target].nvmeof_port | default(nvmeof_port) }}"
  register: __nvmeof_connection
  when: inventory_hostname == nvmeof_initiator and hostvars[nvmeof_target].__nvmeof_export.state is defined

- name: Export the connected device
  ansible.builtin.set_fact:
    nvmeof_state: "{{ __nvmeof_connection.state | default(__nvmeof_export.state) | default({}) }}"
