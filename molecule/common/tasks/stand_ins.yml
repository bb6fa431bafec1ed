---
# Puts the stand-ins named in `stand_ins` on the path, each with the state that it is mapped to.
- name: Copy the stand-ins
  ansible.builtin.copy:
    src: "{{ playbook_dir }}/../../tests/stand_ins/{{ item }}.py"
    dest: /opt/stand_ins/
    mode: "0755"
  loop: "{{ ['stand_in'] + stand_ins | list }}"

- name: Link them
  ansible.builtin.file:
    src: /opt/stand_ins/stand_in.py
    dest: /usr/local/bin/{{ item }}
    state: link
  loop: "{{ stand_ins | list }}"

- name: Make room for their state
  ansible.builtin.file:
    path: /var/lib/stand-ins
    state: directory
    mode: "0755"

- name: Set their state
  ansible.builtin.copy:
    content: "{{ item.value | to_json }}"
    dest: /var/lib/stand-ins/{{ item.key }}.json
    mode: "0644"
  loop: "{{ stand_ins | dict2items }}"
