---
- name: Provision, measure and report
  ansible.builtin.import_playbook: playbooks/site.yml
