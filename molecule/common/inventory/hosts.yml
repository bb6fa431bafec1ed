---
bare:
  hosts:
    root:
      ansible_connection: community.general.chroot
      ansible_host: "{{ lookup('ansible.builtin.env', 'BARE_ROOT') }}"
      ansible_python_interpreter: /usr/bin/python3
      ansible_remote_tmp: /tmp
      # /srv of the root file system, as the control node sees it.
      sources: "{{ ansible_host }}/srv"
      testbed_cache_dir: "{{ sources }}/cache"
