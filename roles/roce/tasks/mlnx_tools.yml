---
- name: Fetch mlnx-tools to the control node
  rpma.testbed.mlnx_tools_source:
    source: "{{ roce_mlnx_tools_source }}"
    cache: "{{ testbed_cache_dir | default('~/.cache/rpma-testbed') }}/sources"
  delegate_to: localhost
  vars:
    # The hosts' settings may be in the group all. Mitogen cannot start a Python whose path has a space.
    ansible_become: false
    ansible_python_interpreter: "{{ 'python3' if ' ' in ansible_playbook_python else ansible_playbook_python }}"
  register: __roce_mlnx_tools

- name: Push mlnx-tools
  ansible.builtin.copy:
    src: "{{ __roce_mlnx_tools.source.archive }}"
    dest: /opt/rpma-testbed/mlnx-tools/
    mode: "0644"
  when: __roce_mode == 'apply'
