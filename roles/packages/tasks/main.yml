---
- name: Look for missing packages
  rpma.testbed.packages_info:
    names: "{{ packages_names }}"
    tools: "{{ packages_tools }}"
  register: packages_found

# A fresh host may lack the package lists and python3-apt, without which apt has no check mode.
- name: List the packages to install
  ansible.builtin.debug:
    msg: "{{ inventory_hostname }}: would install {{ packages_found.missing | join(', ') }}"
  changed_when: true
  when: packages_found.missing | length > 0 and ansible_check_mode

- name: Install missing packages
  ansible.builtin.apt:
    name: "{{ packages_found.missing }}"
    install_recommends: false
    update_cache: true
    # apt would otherwise settle a conflict by removing someone else's package.
    fail_on_autoremove: true
  when: packages_found.missing | length > 0 and not ansible_check_mode
