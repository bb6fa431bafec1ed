---
- name: Stop the guests
  rpma.testbed.virtual_guests:
    state: absent
    directory: "{{ virtual_testbed_dir }}"
  delegate_to: localhost
  vars:
    # The hosts' settings may be in the group all. Mitogen cannot start a Python whose path has a space.
    ansible_become: false
    ansible_python_interpreter: "{{ 'python3' if ' ' in ansible_playbook_python else ansible_playbook_python }}"
