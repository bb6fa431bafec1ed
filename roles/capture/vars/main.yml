---
__capture_hosts: "{{ [capture_host] if capture_host else groups.targets | default([]) or groups.all }}"
