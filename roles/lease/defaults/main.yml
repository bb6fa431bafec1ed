---
lease_owner: ""
lease_purpose: a playbook
lease_seconds: 1800
lease_take_over: ""
