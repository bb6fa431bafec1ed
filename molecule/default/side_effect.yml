---
- name: Run the playbooks as a user would
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run tests/vms
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, pytest, -q, tests/vms]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
      register: tests

    - name: Show their count
      ansible.builtin.debug:
        msg: "{{ tests.stdout_lines[-1] }}"
