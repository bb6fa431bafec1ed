---
# A play over empty groups would be skipped, and the playbook would succeed.
- name: Look at the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:
        reaches_hosts: "{{ not __testbed_only_plans | default(false) }}"
        needs_targets: true

# Under delegation, an ansible_host that is made from inventory_hostname would name the delegating host.
- name: Pin the addresses
  hosts: initiators:targets
  gather_facts: false
  tasks:
    - name: Pin the host's address
      ansible.builtin.set_fact:
        ansible_host: "{{ ansible_host }}"
