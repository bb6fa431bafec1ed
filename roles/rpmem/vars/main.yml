---
__rpmem_addresses:
  initiator: "{{ hostvars[rpmem_initiator].roce_located.rails[0].address | default(hostvars[rpmem_initiator].testbed_address) | split('/') | first }}"
  target: "{{ hostvars[rpmem_target].roce_located.rails[0].address | default(hostvars[rpmem_target].testbed_address) | split('/') | first }}"
__rpmem_end: "{{ 'initiator' if inventory_hostname == rpmem_initiator else 'target' }}"
__rpmem_peer: "{{ rpmem_target if __rpmem_end == 'initiator' else rpmem_initiator }}"
