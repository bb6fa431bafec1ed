---
- name: Try one value
  when: inventory_hostname in __tune_listed.trials[__tune_trial[0]]
  block:
    - name: Enter the state through its role
      ansible.builtin.include_role:
        name: rpma.testbed.{{ __tune_trial[0] }}
        tasks_from: enter
        rolespec_validate: false
      vars:
        testbed_pair: "{{ testbed_plan.pairs[0] }}"
        testbed_switched: {}
        testbed_state: "{{ __tune_listed.trials[__tune_trial[0]][inventory_hostname][__tune_trial[1]] }}"
  rescue:
    - name: Note why the factor is left out
      ansible.builtin.set_fact:
        __tune_tried:
          faults: >-
            {{ __tune_tried.faults | combine({__tune_trial[0]: (ansible_failed_result.results | default([ansible_failed_result])
               | selectattr('failed') | first).msg.splitlines()[0]}) }}

- name: Put the host back
  rpma.testbed.run_cleanup:
