---
# Runs one role or one module on the bare root file system, and keeps what it exports for the test.
- name: Run a role or a module
  hosts: bare
  gather_facts: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.{{ role }}
      when: role is defined

    - name: Install packages
      rpma.testbed.packages:
        names: "{{ packages }}"
      register: installed
      when: packages is defined

    - name: Provide programs as a plan would
      rpma.testbed.system_info:
        mode: "{{ mode | default('install') }}"
        interface: ""
        in_variant: true
        programs: "{{ programs }}"
      register: described
      when: programs is defined

    - name: Keep the result
      ansible.builtin.copy:
        content: "{{ (fio_found | default(rpmem_found) if role is defined else installed if packages is defined else described) | to_json }}"
        dest: /tmp/result.json
        mode: "0644"
