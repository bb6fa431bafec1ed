---
# A host that cannot be reached or read is named at the end, and does not hold up the others.
- name: Read the host
  ignore_unreachable: true
  # Ansible's own strategy reports a missing sudo password in a way that failed_when does not see.
  ignore_errors: true # noqa: ignore-errors
  block:
    - name: Read the host as root
      rpma.testbed.host_survey:
      become: true
      failed_when: false
      register: __discover_as_root

    - name: Read what can be read without root
      rpma.testbed.host_survey:
      vars:
        ansible_become: false
      failed_when: false
      register: __discover_as_user
      when: __discover_as_root.survey is not defined

- name: Keep the better reading
  ansible.builtin.set_fact:
    __discover_reading: >-
      {{ __discover_result | dict2items | selectattr('key', 'in', ['survey', 'msg', 'module_stdout', 'module_stderr']) | items2dict }}

- name: List the hosts, and write the draft
  rpma.testbed.discover:
    results: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__discover_reading'))) }}"
    output: "{{ discover_output }}"
  run_once: true # noqa: run-once[task]
  register: discover_found
