---
- name: Work on the host alone
  ansible.builtin.import_tasks: set.yml
  when: bios_bmc | length == 0

- name: Work through the BMC
  ansible.builtin.include_tasks: through_bmc.yml
  when: bios_bmc | length > 0
