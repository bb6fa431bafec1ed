---
- name: Prepare
  ansible.builtin.import_playbook: prepare.yml

- name: Provision
  ansible.builtin.import_playbook: provision.yml

- name: Measure
  ansible.builtin.import_playbook: measure.yml
