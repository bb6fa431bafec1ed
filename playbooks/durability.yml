---
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml
  vars:
    testbed_suites: durability
    __testbed_measures: true

- name: Provision
  ansible.builtin.import_playbook: parts/provision.yml
  vars:
    __testbed_measures: true

- name: Measure
  ansible.builtin.import_playbook: parts/measure.yml
