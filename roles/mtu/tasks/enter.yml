---
- name: Set the MTU on this end
  ansible.builtin.import_tasks: main.yml

- name: Note what the link is like now
  ansible.builtin.set_fact:
    __mtu_link: "{{ testbed_state.link | combine(mtu_found.state.facts.link) }}"
    testbed_entered: "{{ mtu_found.state }}" # noqa: var-naming[no-role-prefix]

# A switch that drops larger frames would leave the tools hanging.
- name: Send a full-size frame across the link
  rpma.testbed.roce_reach:
    link: "{{ __mtu_link }}"
    peers: ["{{ hostvars[testbed_pair.target].__mtu_link }}"]
  when:
    - inventory_hostname != testbed_pair.target
    - hostvars[testbed_pair.target].mtu_found.state is defined
