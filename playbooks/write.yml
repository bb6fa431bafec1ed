---
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml
  vars:
    __testbed_suites: write

- name: Measure
  ansible.builtin.import_playbook: parts/measure.yml
