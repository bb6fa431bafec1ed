---
- name: Set the MTU on this end
  ansible.builtin.import_tasks: main.yml

- name: Export what was read back
  ansible.builtin.set_fact:
    testbed_entered: "{{ mtu_found.state }}" # noqa: var-naming[no-role-prefix]

# A switch that drops larger frames would leave the tools hanging.
- name: Send a full-size frame across each link
  rpma.testbed.roce_reach:
    link: "{{ mtu_found.links[item] }}"
    peers: ["{{ hostvars[testbed_pair.target].mtu_found.links[item] }}"]
  loop: "{{ mtu_found.links | select('in', hostvars[testbed_pair.target].mtu_found.links | default({})) | list }}"
  when: inventory_hostname != testbed_pair.target
