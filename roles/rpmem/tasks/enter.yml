---
- name: Let librpmem reach rpmemd
  module_defaults:
    rpma.testbed.rpmem_key:
      allow_install: "{{ testbed_allow_install | default(true) }}"
      package_names: "{{ testbed_package_names | default({}) }}"
      end: "{{ __rpmem_end }}"
      address: "{{ __rpmem_addresses[__rpmem_end] }}"
      peer: "{{ __rpmem_addresses['target' if __rpmem_end == 'initiator' else 'initiator'] }}"
  block:
    - name: Make a key
      rpma.testbed.rpmem_key:
      register: __rpmem_key

    - name: Trust the other host's
      rpma.testbed.rpmem_key:
        peer_public: "{{ hostvars[__rpmem_peer].__rpmem_key.state.public }}"
      when: hostvars[__rpmem_peer].__rpmem_key.state is defined

- name: Export what the points need
  ansible.builtin.set_fact:
    rpmem_state: "{{ __rpmem_key.state | default({}) }}"
    testbed_entered: "{{ __rpmem_key.state | default({}) }}" # noqa: var-naming[no-role-prefix]
