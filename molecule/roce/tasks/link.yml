---
- name: Ask the tools
  ansible.builtin.command: "{{ item }}"
  loop: [ip address show test0, ibv_devinfo -v, ip route, ip address show mgmt0, ethtool test0]
  changed_when: false
  register: shown

- name: Find the link set up, and no way out of the guest
  ansible.builtin.assert:
    that:
      - "'mtu 4200' in shown.results[0].stdout"
      - ('inet ' ~ testbed_address) in shown.results[0].stdout
      - shown.results[1].stdout is search('active_mtu:\s+4096')
      - ('::ffff:' ~ testbed_address.split('/')[0] ~ ', RoCE v2') in shown.results[1].stdout
      - "'default' not in shown.results[2].stdout"
      - "'mtu 1500' in shown.results[3].stdout"
      - "'Speed: 25000Mb/s' in shown.results[4].stdout"

- name: Refuse the interface that carries SSH
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: mgmt0 carries an SSH session
    roce_interface: mgmt0
    roce_address: 10.0.2.15

- name: Refuse a register that ignores the write, as QEMU's does
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: read request size .* was set to 1024, and reads 128
    roce_read_request_bytes: 1024

- name: Refuse a NIC without RDMA
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: test0 has no RDMA device
    roce_soft: false

- name: Refuse unequal MTUs
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: active_mtu is (1024 here and 4096|4096 here and 1024)
    roce_mtu: "{{ 1500 if 'targets' in group_names else 4200 }}"

- name: Set the MTU back
  ansible.builtin.include_role:
    name: rpma.testbed.roce

- name: Let only small frames through, as a switch might
  ansible.builtin.command: ip route add 192.0.2.0/30 dev test0 mtu lock 1500
  changed_when: true

- name: Refuse a link that drops full-size frames
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: frames of 4200 bytes do not

- name: Route the test subnet through another interface
  ansible.builtin.command: ip route replace 192.0.2.0/30 dev mgmt0
  changed_when: true

- name: Refuse that route, which fio would follow
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: leads through mgmt0, not through test0

- name: Put the route back
  ansible.builtin.command: ip route delete 192.0.2.0/30 dev mgmt0
  changed_when: true
