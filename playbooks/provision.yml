---
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml

- name: Provision
  ansible.builtin.import_playbook: parts/provision.yml
