---
- name: Check the inventory and make the plan
  rpma.testbed.plan:
    suites: "{{ __testbed_suites | default(testbed_suites) }}"
    profile: "{{ testbed_profile }}"
    run: "{{ testbed_run }}"
    results_dir: "{{ testbed_results_dir }}"
    attempts: "{{ testbed_attempts }}"
    show: "{{ __testbed_show | default(false) }}"
  run_once: true # noqa: run-once[task]
  register: testbed_plan

# Under delegation, an ansible_host that is made from inventory_hostname would name the delegating host.
- name: Pin the host's address
  ansible.builtin.set_fact:
    ansible_host: "{{ ansible_host }}" # noqa: var-naming[no-role-prefix]
