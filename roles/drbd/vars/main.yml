---
__drbd_addresses:
  initiator: "{{ hostvars[drbd_initiator].roce_located.rails[0].address | default(hostvars[drbd_initiator].testbed_address) | split('/') | first }}"
  target: "{{ hostvars[drbd_target].roce_located.rails[0].address | default(hostvars[drbd_target].testbed_address) | split('/') | first }}"
__drbd_leads: "{{ inventory_hostname == drbd_initiator }}"
