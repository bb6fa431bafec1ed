---
__nvmeof_addresses:
  initiator: "{{ hostvars[nvmeof_initiator].roce_located.rails[0].address | default(hostvars[nvmeof_initiator].testbed_address) | split('/') | first }}"
  target: "{{ hostvars[nvmeof_target].roce_located.rails[0].address | default(hostvars[nvmeof_target].testbed_address) | split('/') | first }}"
