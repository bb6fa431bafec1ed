---
- name: Require one host
  ansible.builtin.fail:
    msg: "Set capture_host to the host to watch. The inventory has: {{ groups.all | join(', ') or 'none' }}."
  when: __capture_hosts | length != 1 or __capture_hosts[0] not in groups.all

- name: Put it into the group capture_chosen
  ansible.builtin.add_host:
    name: "{{ __capture_hosts[0] }}"
    groups: capture_chosen
  changed_when: false
