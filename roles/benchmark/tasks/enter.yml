---
- name: Renew the lease, and switch DDIO
  ansible.builtin.import_tasks: renew.yml

# After DDIO, whose switch may be a reboot that would end the variant.
- name: Boot the variant
  ansible.builtin.include_tasks: variant_boot.yml
  when: __benchmark_varies and __benchmark_going

- name: Note the state, and whether the host has rebooted
  ansible.builtin.set_fact:
    __benchmark_ddio: "{{ hostvars[__benchmark_pair.target].ddio_found.ddio | default(none) }}"
    __benchmark_rebooted: "{{ __benchmark_boot_now != __benchmark_boot }}"
  when: __benchmark_going

# Both ends take part, since the link is checked from both.
- name: Put back what that undid
  ansible.builtin.include_tasks: rebooted.yml
  when:
    - __benchmark_going
    - __benchmark_ends | map('extract', hostvars) | map(attribute='__benchmark_rebooted', default=false) is any

- name: Switch to the variant
  ansible.builtin.include_tasks: variant_switch.yml
  when: __benchmark_varies and __benchmark_going

- name: Set up what the stage's points need
  ansible.builtin.include_tasks: set_up.yml
  when: __benchmark_stage.role != '' and __benchmark_going
