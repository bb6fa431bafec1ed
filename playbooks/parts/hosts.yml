---
# A play over empty groups would be skipped, and the playbook would succeed.
- name: Look at the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Require initiators and targets
      ansible.builtin.fail:
        msg: |-
          The inventory has no host in the group initiators, or none in targets.
          Remedy: Put one in each, as inventories/lab does.
      when: not (groups.initiators | default([]) and groups.targets | default([]))

# Under delegation, an ansible_host that is made from inventory_hostname would name the delegating host.
- name: Pin the addresses
  hosts: initiators:targets
  gather_facts: false
  tasks:
    - name: Pin the host's address
      ansible.builtin.set_fact:
        ansible_host: "{{ ansible_host }}"
