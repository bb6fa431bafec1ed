---
tested_role: roce
refusing_role: roce
roce_peers: "{{ groups.virtual | reject('eq', inventory_hostname) }}"
roce_speed_mbps: 25000
roce_tos: 106
