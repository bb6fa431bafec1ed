---
- name: Install the stand-ins
  ansible.builtin.include_tasks: ../../common/tasks/stand_ins.yml
  vars:
    stand_ins: { mstconfig: {}, mlnx_qos: {} }

- name: Take the Mellanox steps
  ansible.builtin.include_role:
    name: rpma.testbed.roce
  vars:
    roce_mellanox: true
    roce_read_request_bytes: unchanged
    roce_trust: dscp
    roce_pfc: [3]

- name: Ask the stand-ins
  ansible.builtin.command: mlnx_qos -i test0
  changed_when: false
  register: card

- name: Find them set
  ansible.builtin.assert:
    that:
      - "'trust state: dscp' in card.stdout"
      - card.stdout is search('enabled +0 +0 +0 +1 +0')
      - roce_found.adapter.firmware_options.LINK_TYPE_P1 == 'ETH(2)'

- name: Restore and compare
  ansible.builtin.include_tasks: ../../common/tasks/restore.yml

- name: Find them as they were, and remove them
  ansible.builtin.shell: >-
    grep -q '"pcp"' /var/lib/stand-ins/mlnx_qos.json && rm /usr/local/bin/mlnx_qos /usr/local/bin/mstconfig
  changed_when: true
