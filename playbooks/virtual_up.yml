---
- name: Start the virtual testbed, if the inventory has one
  hosts: initiators:targets
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Start the guests
      when: virtual_testbed_dir is defined
      run_once: true # noqa: run-once[task]
      block:
        - name: Build and boot
          ansible.builtin.include_role:
            name: rpma.testbed.virtual_testbed
            apply:
              # A dry run of another playbook needs hosts to look at.
              check_mode: "{{ ansible_check_mode and not virtual_testbed_needed | default(false) }}"

        - name: Say how to stop them
          ansible.builtin.debug:
            msg: "{{ testbed_reminder }}"
          when: testbed_reminder is defined
          tags: [boot]
