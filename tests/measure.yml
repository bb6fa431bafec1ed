---
# What read.yml does, for any testbed_suites. On provisioned VMs it spares the tests half of site.yml's time.
- name: Prepare
  ansible.builtin.import_playbook: ../playbooks/parts/prepare.yml

- name: Measure
  ansible.builtin.import_playbook: ../playbooks/parts/measure.yml
