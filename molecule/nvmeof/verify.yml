---
# Reads back with the real tools, and not through the modules under test.
- name: Verify
  hosts: virtual
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.nvmeof

    - name: Write through the fabric
      ansible.builtin.shell: echo through >/run/text && dd if=/run/text of={{ nvmeof_state.path }} bs=4k conv=sync oflag=direct
      changed_when: true
      when: inventory_hostname == 'initiator'

    - name: Find it on the target's drive, and the test address alone listening
      ansible.builtin.shell: dd if=/dev/nvme0n1 bs=4k count=1 iflag=direct of=/run/block && head -1 /run/block && ss -Hltn sport 4420
      changed_when: false
      register: seen
      failed_when: seen.stdout.split()[::4] != ['through', (testbed_address | split('/') | first) ~ ':4420']
      when: inventory_hostname == 'target'

    # nvme-cli would answer "already connected" without asking the target.
    - name: Be refused under another name
      ansible.builtin.shell: /bin/echo {{ options | join(',') }} >/dev/nvme-fabrics
      vars:
        options:
          - transport=tcp,traddr={{ hostvars.target.testbed_address | split('/') | first }},trsvcid=4420
          - nqn=$(grep -h nvmexpress:uuid /sys/class/nvme/*/subsysnqn)
          - hostnqn=nqn.2020-01.example:other,hostid=11111111-2222-3333-4444-555555555555
      changed_when: false
      register: stranger
      failed_when: "'Input/output error' not in stranger.stderr"
      when: inventory_hostname == 'initiator'

    - name: Find that the name was the reason
      ansible.builtin.command: dmesg
      changed_when: false
      register: logged
      failed_when: logged.stdout is not search('connect by host nqn.2020-01.example:other .* not allowed')
      when: inventory_hostname == 'target'

    - name: Take it away
      ansible.builtin.include_role:
        name: rpma.testbed.nvmeof
        tasks_from: remove

    - name: Find nothing left
      ansible.builtin.script: ../../tests/fixtures-left
      changed_when: false

    - name: Fail to listen, as the port is sshd's
      ansible.builtin.include_tasks: ../common/tasks/refusal.yml
      vars:
        refusal: cannot be exported
        nvmeof_port: 22
      when: inventory_hostname == 'target'

    - name: Find nothing left of that
      ansible.builtin.script: ../../tests/fixtures-left
      changed_when: false

    - name: Restore and compare
      ansible.builtin.import_tasks: ../common/tasks/restore.yml
