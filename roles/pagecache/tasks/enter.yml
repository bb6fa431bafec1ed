---
- name: Make the files on the target
  ansible.builtin.import_tasks: main.yml

- name: Export what the points need
  ansible.builtin.set_fact:
    testbed_entered: "{{ pagecache_state | default({}) }}" # noqa: var-naming[no-role-prefix]
