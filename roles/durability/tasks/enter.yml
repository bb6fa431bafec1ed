---
- name: Set the control up
  module_defaults:
    rpma.testbed.cut_control:
      initiator: "{{ __durability_addresses.initiator }}"
      target: "{{ __durability_addresses.target }}"
      port: "{{ hostvars[testbed_pair.target].durability_port | default(durability_port) }}"
      size: "{{ testbed_state.size }}"
  block:
    - name: Export a file through the page cache
      rpma.testbed.cut_control:
        end: target
      register: __durability_export
      when: inventory_hostname == testbed_pair.target

    - name: Connect to that export
      rpma.testbed.cut_control:
        end: initiator
      register: __durability_connection
      when: inventory_hostname == testbed_pair.initiator and hostvars[testbed_pair.target].__durability_export.state is defined

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ __durability_connection.state | default(__durability_export.state) | default({}) }}" # noqa: var-naming[no-role-prefix]
