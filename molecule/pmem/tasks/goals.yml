---
- name: Ask the real ipmctl
  ansible.builtin.include_role:
    name: rpma.testbed.pmem
  vars:
    pmem_ipmctl: true

- name: Find that namespaces need no modules of its own
  ansible.builtin.assert:
    that:
      - pmem_found.settings[0].found == 'ipmctl finds no modules'
      - pmem_found.pmem.device is match('/dev/dax')

- name: Read the interleave set's id
  ansible.builtin.command: cat /sys/bus/nd/devices/region0/set_cookie
  changed_when: false
  register: cookie

- name: Work with the stand-in
  vars:
    pmem_ipmctl: true
    pmem_interleave: false
    modules:
      sockets: { "1": { PersistentMemoryType: AppDirect } }
      set_ids: { "1": "{{ cookie.stdout }}" }
  block:
    - name: Give it a broken module
      ansible.builtin.include_tasks: ../../common/tasks/stand_ins.yml
      vars:
        stand_ins: { ipmctl: "{{ modules | combine({'health': {'0x1101': 'Non-functional'}}) }}" }

    - name: Refuse an unhealthy module
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: 0x1101.*Non-functional
        testbed_allow_erase: [socket1]

    - name: Mend the module
      ansible.builtin.copy:
        content: "{{ modules | to_json }}"
        dest: /var/lib/stand-ins/ipmctl.json
        mode: "0644"

    - name: Refuse a goal without consent
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: erases all.*rpma-fsdax

    - name: Make a goal
      ansible.builtin.include_role:
        name: rpma.testbed.pmem
      vars:
        testbed_allow_erase: [socket1]

    - name: Find that it waits, with no device to measure
      ansible.builtin.assert:
        that:
          - pmem_found.settings[-1].status == 'waits for a reboot'
          - pmem_found.pmem is not defined

    - name: Withdraw it
      ansible.builtin.include_role:
        name: rpma.testbed.provision
        tasks_from: restore

    - name: Find no goal left, and remove the stand-in
      ansible.builtin.shell: >-
        grep -qF '"goals": {}' /var/lib/stand-ins/ipmctl.json && rm /usr/local/bin/ipmctl
      changed_when: true
