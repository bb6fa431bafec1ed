---
- name: Check the hosts before changing anything
  ansible.builtin.include_tasks: pass.yml
  vars:
    __testbed_mode: "{{ 'apply' if ansible_check_mode else 'check' }}"

- name: List what is missing, where nothing may be installed
  ansible.builtin.fail:
    msg: |-
      This host lacks the packages {{ provision_found.missing | join(' ') }}
      Remedy: Install them, or set testbed_allow_install: true.
  when: provision_found.missing | length > 0 and not testbed_allow_install | default(true) | bool

# All hosts take part, because a link is checked from both ends.
- name: See whether any host needs a change
  ansible.builtin.set_fact:
    __provision_settled: "{{ __provision_hosts.values() | map(attribute='settled') is all }}"
  run_once: true # noqa: run-once[task]

- name: Change the hosts
  ansible.builtin.include_tasks: change.yml
  when: not ansible_check_mode and not __provision_settled

- name: Require that all is as wanted
  rpma.testbed.settings_gate:
    hosts: "{{ __provision_hosts }}"
    allow_drift: "{{ testbed_allow_drift | default(false) | bool }}"
    checklist: true
    # A run goes on without a rail, and its results say so.
    needs_all_rails: "{{ not __testbed_measures | default(false) }}"
  run_once: true # noqa: run-once[task]
  when: not ansible_check_mode
