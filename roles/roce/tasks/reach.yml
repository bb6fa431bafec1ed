---
# In check mode, an end that is not set up yet has no link.
- name: Send a full-size frame across the link
  rpma.testbed.roce_reach:
    link: "{{ roce_found.link }}"
    peers: "{{ roce_peers | map('extract', hostvars, 'roce_found') | selectattr('link', 'defined') | map(attribute='link') }}"
  when: roce_found.link is defined
