---
- name: Set DDIO to {{ case.state }}
  ansible.builtin.include_role:
    name: rpma.testbed.ddio
    apply:
      check_mode: "{{ case.dry }}"
  vars:
    ddio_state: "{{ case.state }}"

- name: Read the register
  ansible.builtin.command: setpci -s 0000:80:00.0 180.b 185.b
  changed_when: false
  register: setpci

- name: Find the bits, labelled as emulated
  ansible.builtin.assert:
    that:
      - setpci.stdout_lines == case.bytes
      - ddio_found.changed == case.changed
      - ddio_found.ddio.source == 'emulated'
