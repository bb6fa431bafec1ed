---
# The hosts are not tuned first, because the gain is that over the hosts as they are.
- name: Prepare
  ansible.builtin.import_playbook: parts/prepare.yml
  vars: &factors
    <<: &untuned
      testbed_suites: tune
      testbed_tuning: none
      __testbed_measures: true
    __testbed_tuning_run: { factors: "{{ tune_factors | default({}) }}" }

- name: Provision
  ansible.builtin.import_playbook: parts/provision.yml
  vars: *factors

- name: Try the factors
  hosts: testbed_in_use
  gather_facts: false
  become: true
  tasks:
    - name: Hold the lease
      when: not ansible_check_mode
      block:
        - name: Try the factors
          ansible.builtin.import_role:
            name: rpma.testbed.tune
      always:
        - name: Release the lease
          ansible.builtin.import_role:
            name: rpma.testbed.lease
            tasks_from: release
            rolespec_validate: false

- name: Screen the factors
  ansible.builtin.import_playbook: parts/tuning_run.yml
  vars:
    <<: *untuned
    __testbed_tuning_run: "{{ tune_screening }}"
  when: tune_screening.run is defined

- name: Choose the best setting
  hosts: testbed_in_use
  gather_facts: false
  tasks:
    - name: Read the screening
      rpma.testbed.tune_best:
        folder: "{{ benchmark_run.folder }}"
      run_once: true # noqa: run-once[task]
      register: __tune_check
      when: not ansible_check_mode

- name: Measure the best setting against the hosts as they are
  ansible.builtin.import_playbook: parts/tuning_run.yml
  vars:
    <<: *untuned
    __testbed_tuning_run: "{{ __tune_check }}"
  when: __tune_check.is_due | default(false)

- name: Report
  hosts: testbed_in_use
  gather_facts: false
  tasks:
    - name: Add the gain to the screening's report
      ansible.builtin.import_role:
        name: rpma.testbed.report
      vars:
        __report_folder: "{{ __tune_check.results_dir }}"
      run_once: true # noqa: run-once[task]
      when: __tune_check.is_due | default(false)
