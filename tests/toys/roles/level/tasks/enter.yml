---
- name: Fill the file to the level
  ansible.builtin.copy:
    dest: /run/level
    content: "{{ 'x' * testbed_state | int }}"
    mode: "0644"
  when: testbed_state is truthy

- name: Remove the file when no level is asked for
  ansible.builtin.file:
    path: /run/level
    state: absent
  when: testbed_state is falsy

- name: Read the level back
  ansible.builtin.stat:
    path: /run/level
  register: __level_file

- name: Export what was read back
  ansible.builtin.set_fact:
    testbed_entered: "{{ {'value': __level_file.stat.size | default(0)} }}" # noqa: var-naming[no-role-prefix]
