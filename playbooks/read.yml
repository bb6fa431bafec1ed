---
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml
  vars:
    __testbed_suites: read

- name: Measure
  ansible.builtin.import_playbook: parts/measure.yml
