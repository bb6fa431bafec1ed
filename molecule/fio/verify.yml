---
- name: Verify each source of fio
  hosts: bare
  gather_facts: false
  vars:
    refusing_role: fio
    archive_checksum: "sha256:{{ archives.results[0].stat.checksum }}"
  tasks:
    - name: Check the distribution's build
      ansible.builtin.include_tasks: tasks/built.yml
      vars:
        expected_id: distribution
        expected_version: fio-3.33

    - name: Find that streams.so was not built, as no plan needs it
      ansible.builtin.command: find /opt/rpma-testbed -name streams.so
      changed_when: false
      register: engines
      failed_when: engines.stdout != ''

    - name: Hand over what makes a stand-in for the librpma fork
      ansible.builtin.copy:
        src: ../../tests/stand_ins/age-fio
        dest: /srv/
        mode: "0755"

    - name: Make a repository and an archive
      ansible.builtin.script: make-sources
      changed_when: true

    - name: Pack the stand-in for librpma's source
      community.general.archive:
        path: "{{ playbook_dir }}/../../tests/stand_ins/librpma"
        dest: "{{ sources }}/librpma.tar.gz"
        mode: "0644"
      delegate_to: localhost

    - name: Take the archives' checksums
      ansible.builtin.stat:
        path: /srv/{{ item }}.tar.gz
        checksum_algorithm: sha256
      loop: [fio, librpma]
      register: archives

    - name: Build from git
      ansible.builtin.include_tasks: tasks/built.yml
      vars:
        fio_source: { git: "{{ sources }}/fio", ref: main }
        expected_id: "git:"
        expected_version: fio-3.33-tagged

    - name: Build a fio of the fork's age and librpma from archives
      ansible.builtin.include_tasks: tasks/built.yml
      vars:
        fio_source: { archive: "{{ sources }}/fio.tar.gz", checksum: "{{ archive_checksum }}" }
        fio_librpma_source:
          archive: file://{{ sources }}/librpma.tar.gz
          checksum: sha256:{{ archives.results[1].stat.checksum }}
        expected_id: "{{ archive_checksum }}"
        expected_version: fio-3.23-aged
        expected_librpma: /opt/rpma-testbed/fio/builds/

    - name: Refuse what cannot work
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: "{{ case.refusal }}"
        fio_source: "{{ case.source | default('distribution') }}"
        fio_binary: "{{ case.binary | default('') }}"
      loop:
        - { refusal: cannot load the engine, binary: /usr/bin/fio }
        - { refusal: has no librpma engines, source: { git: "{{ sources }}/fio", ref: no-engines } }
        - { refusal: do not fit.*rpma_conn_completion_get, source: { git: "{{ sources }}/fio", ref: older } }
        - refusal: does not compile. The first error is:\n.*librpma_fio.h:1:10.*not-there.h[\s\S]*These versions fit
          source: { git: "{{ sources }}/fio", ref: broken }
      loop_control:
        loop_var: case

    - name: Find the last good build still in place
      ansible.builtin.include_role:
        name: rpma.testbed.fio
      vars:
        fio_binary: /opt/rpma-testbed/fio/current/bin/fio

    - name: Compare it
      ansible.builtin.assert:
        that: fio_found.fio.sources.fio.id == archive_checksum

    - name: Name the same commit by its tag
      ansible.builtin.include_tasks: tasks/built.yml
      vars:
        fio_source: { git: "{{ sources }}/fio", ref: fio-3.33-tagged }
        expected_id: "git:"
        expected_version: fio-3.33-tagged

    - name: Find that it was not compiled again
      ansible.builtin.assert:
        that: not __fio_pending.compiles
