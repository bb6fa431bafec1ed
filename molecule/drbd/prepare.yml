---
- name: Prepare
  ansible.builtin.import_playbook: ../common/link.yml
