---
__durability_means: >-
  {{ 'commands' if durability_off_command or durability_on_command else 'Redfish' if bios_bmc | default('')
     else 'QEMU' if virtual_testbed_dir is defined else '' }}
__durability_delegate: "{{ 'localhost' if __durability_means == 'QEMU' else bios_delegate | default('localhost') }}"
# The hosts' settings may be in the group all. Mitogen cannot start a Python whose path has a space.
__durability_local_python: "{{ 'python3' if ' ' in ansible_playbook_python else ansible_playbook_python }}"
__durability_delegate_python: >-
  {{ __durability_local_python if __durability_delegate == 'localhost'
     else hostvars[__durability_delegate].ansible_python_interpreter | default('auto_silent') }}
__durability_addresses:
  initiator: "{{ hostvars[testbed_pair.initiator].provision_found.record.ports[0].address }}"
  target: "{{ hostvars[testbed_pair.target].provision_found.record.ports[0].address }}"
__durability_records: "{{ testbed_cache_dir | default('~/.cache/rpma-testbed') | expanduser }}/power"
__durability_off_seconds: "{{ durability_off_seconds | rpma.testbed.seconds('durability_off_seconds') | round(0, 'ceil') | int }}"
