---
- name: Fetch the sources to the control node
  rpma.testbed.fio_sources:
    fio: "{{ fio_source }}"
    librpma: "{{ fio_librpma_source }}"
    engines: "{{ fio_builds != ['fio_streams'] }}"
    cache: "{{ fio_cache_dir }}"
  delegate_to: localhost
  vars:
    # The hosts' settings may be in the group all. Mitogen cannot start a Python whose path has a space.
    ansible_become: false
    ansible_python_interpreter: "{{ 'python3' if ' ' in ansible_playbook_python else ansible_playbook_python }}"
  register: fio_fetched
