---
__nvmeof_addresses:
  initiator: "{{ hostvars[nvmeof_initiator].testbed_address | split('/') | first }}"
  target: "{{ hostvars[nvmeof_target].testbed_address | split('/') | first }}"
