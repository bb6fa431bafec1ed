---
- name: Run the role
  ansible.builtin.include_role:
    name: rpma.testbed.fio

- name: Ask the binary
  ansible.builtin.command: "{{ item }}"
  loop:
    - /opt/rpma-testbed/fio/current/bin/fio --version
    - /opt/rpma-testbed/fio/current/bin/fio --enghelp
    - ldd /opt/rpma-testbed/fio/current/bin/fio
  changed_when: false
  register: asked

- name: Find the right source, four engines, the right librpma and no libpmem2
  ansible.builtin.assert:
    that:
      - fio_found.fio.sources.fio.id.startswith(expected_id)
      - asked.results[0].stdout == expected_version
      - asked.results[1].stdout_lines | select('search', 'librpma_') | length == 4
      - asked.results[2].stdout is search('librpma.so.0 => ' ~ expected_librpma | default(usual_librpma))
      - "'libpmem2' not in asked.results[2].stdout"
  vars:
    # Debian 13's librpma would flush natively, so the build has Debian 12's.
    usual_librpma: "{{ '/opt/rpma-testbed/fio/builds/' if lookup('ansible.builtin.env', 'DEBIAN_RELEASE') == '13' else '/lib/' }}"

- name: Find a librpma that reads, unless the stand-in for its source has copied the distribution's
  ansible.builtin.assert:
    that: expected_librpma is defined or not fio_found.fio.native_flush
