---
- name: Take it into use
  ansible.builtin.shell: "{{ use.begin }}" # noqa: command-instead-of-shell
  changed_when: true

- name: Expect a refusal
  ansible.builtin.include_tasks: ../../common/tasks/refusal.yml
  vars:
    refusal: "{{ use.refusal }}"
    block_devices: { drive: "{{ use.device | default('/dev/nvme0n1') }}" }
    block_allow_erase: [/dev/nvme0n1, /dev/vda]

- name: Release it
  ansible.builtin.shell: "{{ use.end }}" # noqa: command-instead-of-shell
  changed_when: true
