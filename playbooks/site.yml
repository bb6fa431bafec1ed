---
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml

- name: Provision
  ansible.builtin.import_playbook: parts/provision.yml

- name: Measure
  ansible.builtin.import_playbook: parts/measure.yml
