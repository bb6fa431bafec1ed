---
# A play over empty groups would be skipped, and the playbook would succeed.
- name: Look at the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:
        reaches_hosts: "{{ not __testbed_only_plans | default(false) }}"

    - name: Require targets
      ansible.builtin.fail:
        msg: |-
          The inventory has no host in the group targets.
          Remedy: Put one there and one in initiators, as inventories/lab does.
      when: groups.targets | default([]) == []

# Under delegation, an ansible_host that is made from inventory_hostname would name the delegating host.
- name: Pin the addresses
  hosts: initiators:targets
  gather_facts: false
  tasks:
    - name: Pin the host's address
      ansible.builtin.set_fact:
        ansible_host: "{{ ansible_host }}"
