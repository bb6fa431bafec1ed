---
# The image leaves all this to the roles, and so must --check.
- name: Verify that the hosts are as installed
  hosts: virtual
  gather_facts: false
  tasks:
    - name: Look at the link, RDMA and the namespaces
      ansible.builtin.raw: ip -brief address show test0; cat /sys/class/net/test0/mtu; ls /sys/class; ndctl list
      changed_when: false
      register: fresh
      vars:
        ansible_ssh_use_tty: false

    - name: Find nothing set up
      ansible.builtin.assert:
        that:
          - fresh.stdout_lines[0].split() == ['test0', 'DOWN']
          - fresh.stdout_lines[1] != '4200'
          - "'infiniband' not in fresh.stdout"
          - "'namespace' not in fresh.stdout"
  strategy: ansible.builtin.linear
