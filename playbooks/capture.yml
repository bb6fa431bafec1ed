---
- name: Look at the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the variables
      rpma.testbed.check_variables:

    - name: Read the trace, or choose the host to watch
      ansible.builtin.include_role:
        name: rpma.testbed.capture
        tasks_from: "{{ 'main' if capture_input | default('') else 'choose' }}"

- name: Capture
  hosts: "{{ groups.capture_chosen | default([]) or '!all' }}"
  gather_facts: false
  become: true
  pre_tasks:
    - name: Start the VMs, if the inventory is that of the virtual testbed
      ansible.builtin.include_role:
        name: rpma.testbed.virtual_testbed
        apply:
          check_mode: false
          become: false
      when: virtual_testbed_dir is defined
  roles:
    - rpma.testbed.capture
