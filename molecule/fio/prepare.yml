---
- name: Set the traps
  hosts: bare
  gather_facts: false
  tasks:
    - name: Find that --check installed and built nothing
      ansible.builtin.command: test ! -e /usr/bin/gcc -a ! -e /opt/rpma-testbed
      changed_when: false

    - name: Install libpmem2's headers, and Debian's fio, which lacks the engines
      ansible.builtin.apt:
        name: [fio, libpmem2-dev]
        install_recommends: false
        update_cache: true

    # The guests' image has the builds that are measured with. These are only looked at, and compile much sooner so.
    - name: Keep gcc from optimizing
      ansible.builtin.copy:
        content: |
          #!/bin/sh
          exec /usr/bin/gcc "$@" -O0 -g0 -U_FORTIFY_SOURCE
        dest: /usr/local/bin/gcc
        mode: "0755"
