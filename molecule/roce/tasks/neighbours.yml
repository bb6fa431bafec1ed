---
# The initiator runs NetworkManager and firewalld. The target runs netplan with systemd-networkd, ufw and nftables.
- name: Start them, with the test link in their hands and closed to the peer
  ansible.builtin.script: start-neighbours {{ inventory_hostname }}
  changed_when: true

- name: Note their state
  ansible.builtin.script: show-neighbours
  changed_when: false
  register: found

- name: Set the link up, which includes a ping from either end
  ansible.builtin.include_role:
    name: rpma.testbed.roce

- name: Find that each of them was dealt with
  ansible.builtin.assert:
    that: roce_found.changes | map('split') | map('first') is superset(expected[inventory_hostname])
  vars:
    expected: { initiator: [NetworkManager, firewalld], target: [systemd-networkd, iptables, nftables] }

- name: Find that our address stays when netplan's configuration is applied again
  ansible.builtin.shell: netplan apply && sleep 5 && ip -brief address show test0
  changed_when: false
  register: applied
  failed_when: testbed_address not in applied.stdout
  when: inventory_hostname == 'target'

- name: Set the link up again
  ansible.builtin.include_role:
    name: rpma.testbed.roce

- name: Find that only the MTU had changed, which netplan sets through udev
  ansible.builtin.assert:
    that: >-
      roce_found.changes == (['the MTU of test0: 1500 -> 4200'] if inventory_hostname == 'target' else [])

- name: Restore
  ansible.builtin.include_role:
    name: rpma.testbed.provision
    tasks_from: restore

- name: Note their state again
  ansible.builtin.script: show-neighbours
  changed_when: false
  register: left

- name: Find it the same
  ansible.builtin.assert:
    that: left.stdout == found.stdout

- name: Stop them
  ansible.builtin.script: stop-neighbours {{ inventory_hostname }}
  changed_when: true
