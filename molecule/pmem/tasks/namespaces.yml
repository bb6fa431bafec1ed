---
- name: List the namespaces
  ansible.builtin.command: ndctl list --verbose
  changed_when: false
  register: before

- name: Find both on the NIC's node
  ansible.builtin.assert:
    that:
      - found | items2dict(key_name='name', value_name='mode') == expected
      - found | map(attribute='numa_node') == [1, 1]
  vars:
    found: "{{ before.stdout | from_json }}"
    expected: { rpma-devdax: devdax, rpma-fsdax: fsdax }

- name: Fill the region with someone else's namespace
  ansible.builtin.command: ndctl create-namespace --name=theirs --mode=raw
  changed_when: true
  register: theirs

- name: Work around it
  vars:
    their_device: /dev/{{ (theirs.stdout | from_json).blockdev }}
    pmem_needed_bytes: 104857600
  block:
    - name: Put a file on it
      ansible.builtin.shell: >-
        mke2fs -q -t ext4 -O ^has_journal {{ their_device }} 8M && mount {{ their_device }} /mnt && echo precious >/mnt/file
      changed_when: true

    - name: Refuse to erase it without consent
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: region0 is too small.*theirs
        testbed_allow_erase: "false"

    - name: Refuse to take its name
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: theirs.*was not made by this role
        pmem_namespaces: [{ name: theirs, mode: devdax }]

    - name: Refuse to erase it while it is mounted
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: is mounted
        testbed_allow_erase: [theirs]

    - name: Find the file, after mounting it anew
      ansible.builtin.shell: umount /mnt && mount {{ their_device }} /mnt && grep precious /mnt/file && umount /mnt
      changed_when: true

    - name: Hold our namespace open
      ansible.builtin.command: systemd-run --unit=holder --property=StandardInput=file:/dev/dax0.0 sleep 600
      changed_when: true

    - name: Refuse to replace it while it is open
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: has /dev/dax0.0 open
        testbed_allow_erase: [theirs]

    - name: Let go of it
      ansible.builtin.command: systemctl stop holder # noqa: command-instead-of-module (the guests have no D-Bus)
      changed_when: true

    - name: Grow ours, with consent
      ansible.builtin.include_role:
        name: rpma.testbed.pmem
      vars:
        testbed_allow_erase: [theirs]

- name: List the namespaces again
  ansible.builtin.command: ndctl list
  changed_when: false
  register: after

- name: Find theirs gone, the devdax one grown and the fsdax one kept
  ansible.builtin.assert:
    that:
      - sizes.keys() | sort == ['rpma-devdax', 'rpma-fsdax']
      - sizes['rpma-devdax'] >= 104857600
      - (before.stdout | from_json | selectattr('mode', 'eq', 'fsdax') | first).uuid in after.stdout
  vars:
    sizes: "{{ after.stdout | from_json | items2dict(key_name='name', value_name='size') }}"

- name: Refuse a region on the wrong node
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: no region on NUMA node 0; .*region0 on node 1
    pmem_node: 0

- name: Restore without consent
  ansible.builtin.include_role:
    name: rpma.testbed.provision
    tasks_from: restore

- name: List the namespaces once more
  ansible.builtin.command: ndctl list
  changed_when: false
  register: kept

- name: Find the one that may hold data, and no other
  ansible.builtin.assert:
    that:
      - kept.stdout | from_json | map(attribute='name') == ['rpma-fsdax']
