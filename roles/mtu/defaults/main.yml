---
mtu_link: "{{ roce_found.link }}"
mtu_bytes: 0
