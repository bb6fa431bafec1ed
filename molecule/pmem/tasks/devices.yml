---
- name: Make a DAX device
  ansible.builtin.command: ndctl create-namespace --mode=devdax --size=512M
  changed_when: true
  register: made

- name: Use it
  vars:
    device: "{{ (made.stdout | from_json).daxregion.devices[0].chardev }}"
    pmem_device: "{{ device }}"
  block:
    - name: Hand it to the kernel, as CXL memory is
      ansible.builtin.command: daxctl reconfigure-device --mode=system-ram --no-online {{ device }}
      changed_when: true

    - name: Refuse it without consent
      ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
      vars:
        refusal: Every run would overwrite

    - name: Take it
      ansible.builtin.include_role:
        name: rpma.testbed.pmem
      vars:
        testbed_allow_erase: ["{{ device }}"]

    - name: Find it as a device
      ansible.builtin.command: test -c {{ pmem_found.pmem.device }}
      changed_when: false

    - name: Give it back
      ansible.builtin.include_role:
        name: rpma.testbed.provision
        tasks_from: restore
      vars:
        testbed_allow_erase: ["{{ device }}"]

    - name: Find it with the kernel, and remove it
      ansible.builtin.shell: >-
        test -e /sys/bus/dax/drivers/kmem/{{ device }} && daxctl reconfigure-device --mode=devdax {{ device }}
        && ndctl destroy-namespace --force all
      changed_when: true

- name: Take the labels away, which the driver remembers until it is reloaded
  ansible.builtin.shell: >-
    ndctl disable-region all && ndctl zero-labels all && modprobe --remove nfit && modprobe nfit && udevadm settle
  changed_when: true

- name: Refuse a region without labels, and without consent
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: can only be used whole

- name: Use it whole
  ansible.builtin.include_role:
    name: rpma.testbed.pmem
  vars:
    testbed_allow_erase: [region0]

- name: Find it as a device, still without labels
  ansible.builtin.shell: >-
    test -c {{ pmem_found.pmem.device }} && grep -qx 4 /sys/bus/nd/devices/region0/nstype
  changed_when: false

- name: Restore without consent
  ansible.builtin.include_role:
    name: rpma.testbed.provision
    tasks_from: restore

- name: Find it left as it is, since someone may have used it
  ansible.builtin.command: test -c {{ pmem_found.pmem.device }}
  changed_when: false

- name: Give it its mode back, with consent
  ansible.builtin.include_role:
    name: rpma.testbed.provision
    tasks_from: restore
  vars:
    testbed_allow_erase: [region0]

- name: Find it raw, and give it labels again
  ansible.builtin.shell: >-
    grep -qx raw /sys/bus/nd/devices/namespace0.0/mode
    && ndctl disable-region all && ndctl init-labels all && ndctl enable-region all
  changed_when: true
