---
- name: Renew the lease, and switch the states
  ansible.builtin.import_tasks: renew.yml

# This comes second, because a switch may take a reboot, which would end the variant.
- name: Boot the variant
  ansible.builtin.include_tasks: variant_boot.yml
  when: __benchmark_batch.set_up.has_variants and __benchmark_going

# Both ends take part, because the link is checked from both.
- name: Put back what a reboot of either end has undone
  ansible.builtin.include_tasks: rebooted.yml
  when:
    - __benchmark_going
    - __benchmark_ends | map('extract', hostvars, '__benchmark_boot_now') | list
      != __benchmark_ends | map('extract', hostvars, '__benchmark_boot') | list

- name: Set the variant's values
  ansible.builtin.include_tasks: variant_switch.yml
  when: __benchmark_batch.set_up.has_variants and __benchmark_going

- name: Set up the temporary states and the fixtures
  ansible.builtin.include_tasks: enter_state.yml
  loop: "{{ __benchmark_batch.set_up.temporary + __benchmark_batch.set_up.fixtures }}"
  loop_control:
    loop_var: __benchmark_role
  when: __benchmark_role in __benchmark_assignment.states and __benchmark_going

- name: Gather what the roles have read back on both ends
  ansible.builtin.set_fact:
    __benchmark_pair_entered: >-
      {{ dict(__benchmark_ends | zip(__benchmark_ends | map('extract', hostvars) | map(attribute='__benchmark_entered', default={}))) }}
