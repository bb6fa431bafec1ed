---
- name: Check the hosts before changing anything
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: "{{ 'apply' if ansible_check_mode else 'check' }}"

- name: List what is missing, where nothing may be installed
  ansible.builtin.fail:
    msg: |-
      This host lacks the packages {{ provision_found.missing | join(' ') }}
      Remedy: Install them, or set testbed_allow_install: true.
  when: provision_found.missing | length > 0 and not testbed_allow_install | default(true) | bool

- name: Change the hosts
  ansible.builtin.include_tasks: change.yml
  when: not ansible_check_mode
