---
testbed_interface: test0
testbed_profile: smoke
# perftest gives up when a busy control node disturbs its clock calibration.
testbed_attempts: 4

roce_soft: true

# The suites need only the first. The second is there to try things on.
pmem_namespaces:
  - { name: rpma-devdax, mode: devdax }
  - { name: rpma-fsdax, mode: fsdax, size: 256MiB }

# The drive is emulated, and holds nothing.
testbed_devices: { pmem: pmem, nvme: /dev/nvme0n1 }
testbed_allow_erase: [/dev/nvme0n1]

# Each checkout has guests of its own, and another name gives it another pair.
virtual_testbed_name: default
virtual_testbed_id: "{{ ((inventory_dir | realpath ~ virtual_testbed_name) | hash('sha256'))[:8] }}"
virtual_testbed_dir: "{{ testbed_cache_dir | default('~/.cache/rpma-testbed') | expanduser }}/guests/{{ virtual_testbed_id }}"
virtual_testbed_guests: "{{ groups.virtual }}"
__virtual_testbed_options: >-
  {{ '' if inventory_dir | basename == 'virtual' else '-i ' ~ inventory_dir | quote }}
  {{ '' if virtual_testbed_name == 'default' else '-e virtual_testbed_name=' ~ virtual_testbed_name }}
testbed_reminder: >-
  The VMs stay up. Stop them with `make down{{ ' ARGS=' ~ __virtual_testbed_options | trim | quote if __virtual_testbed_options | trim else '' }}`,
  or with the playbook virtual_down.
  Log in with `ssh -F {{ virtual_testbed_dir | quote }}/ssh_config target`.

# Ansible shares SSH connections by host name, so the name must differ between checkouts.
ansible_host: "{{ inventory_hostname }}.{{ virtual_testbed_id }}"
ansible_ssh_common_args: -F {{ virtual_testbed_dir | quote }}/ssh_config
ansible_user: root
# Also without the project's ansible.cfg.
ansible_pipelining: true
ansible_python_interpreter: /usr/bin/python3
# Starting Python takes an emulated guest longer than the default allows.
ansible_timeout: 120
