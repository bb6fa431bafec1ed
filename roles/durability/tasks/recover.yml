---
- name: See whether a run that has ended left this host off
  rpma.testbed.power_record:
    state: left
    directory: "{{ __durability_records }}"
    means: "{{ __durability_means }}"
  register: __durability_record

- name: Turn it on
  ansible.builtin.include_tasks: turn_on.yml
  when: __durability_record.is_left_off
