---
- name: Find the rails, unless another role has
  ansible.builtin.include_role:
    name: rpma.testbed.roce
    tasks_from: locate
    rolespec_validate: false
  when: testbed_rails is defined and roce_located is not defined and __testbed_mode is not defined

- name: Look for a switch in the BIOS
  ansible.builtin.include_role:
    name: rpma.testbed.bios
  vars:
    __bios_ddio: unchanged
  when: bios_found is not defined

- name: Use the register, where there is one
  ansible.builtin.import_tasks: switch.yml

- name: Use the BIOS, where there is not
  ansible.builtin.include_tasks: bios.yml
  when: ddio_found.through_bios | default(false)
