---
- name: Prepare the hosts for a new pass
  when: inventory_hostname in __benchmark_batch.busy
  block:
    - name: Renew the lease, and switch the states
      ansible.builtin.import_tasks: renew.yml

    # This comes second, because a switch may take a reboot, which would end the variant.
    - name: Enter the variant, and put back what a reboot of either end has undone
      ansible.builtin.include_tasks: "{{ 'variant.yml' if __benchmark_batch.set_up.has_variants else 'rebooted.yml' }}"
      when: (__benchmark_batch.set_up.has_variants or __benchmark_rebooted) and __benchmark_going

    - name: Set up the temporary states and the fixtures
      ansible.builtin.include_tasks: enter_state.yml
      loop: "{{ __benchmark_batch.set_up.temporary + __benchmark_batch.set_up.fixtures }}"
      loop_control:
        loop_var: __benchmark_role
      when: __benchmark_role in __benchmark_assignment.states and __benchmark_going

    - name: Gather what the roles have read back on both ends
      ansible.builtin.set_fact:
        __benchmark_pair_entered: >-
          {{ dict(__benchmark_ends | zip(__benchmark_ends_found | map(attribute='states', default={}))) }}
  rescue:
    - name: Stop the pair
      ansible.builtin.include_tasks: halt.yml
