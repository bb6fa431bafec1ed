---
- name: Fetch fio's sources
  ansible.builtin.import_role:
    name: rpma.testbed.fio
    tasks_from: fetch
  vars:
    fio_builds: [fio]

- name: Work on the control node
  delegate_to: localhost
  vars:
    # The hosts' settings may be in the group all. Mitogen cannot start a Python whose path has a space.
    ansible_become: false
    ansible_python_interpreter: "{{ 'python3' if ' ' in ansible_playbook_python else ansible_playbook_python }}"
    __virtual_testbed_image_inputs:
      directory: "{{ virtual_testbed_image_dir }}"
      collection: "{{ role_path }}/../.."
      ansible_playbook: ["{{ ansible_playbook_python }}", -m, ansible.cli.playbook]
      release: "{{ virtual_testbed_release }}"
      packages: "{{ virtual_testbed_packages }}"
      mirrors: "{{ virtual_testbed_mirrors }}"
      fio_sources: "{{ fio_fetched.sources }}"
      fio_variables:
        fio_source: "{{ fio_source }}"
        fio_librpma_source: "{{ fio_librpma_source }}"
        fio_debian_mirror: "{{ fio_debian_mirror }}"
        rpmem_debian_mirror: "{{ rpmem_debian_mirror | default('') }}"
        fio_prefix: "{{ fio_prefix }}"
        fio_cache_dir: "{{ fio_cache_dir | expanduser }}"
        fio_build_packages: "{{ fio_build_packages }}"
        fio_librpma_packages: "{{ fio_librpma_packages }}"
  module_defaults:
    rpma.testbed.virtual_image: "{{ __virtual_testbed_image_inputs }}"
  block:
    - name: Look for the image
      rpma.testbed.virtual_image:
      check_mode: true
      changed_when: false
      register: __virtual_testbed_image

    - name: Announce the build
      ansible.builtin.debug:
        msg: Building the guests' image takes a few minutes, once. Follow it in {{ __virtual_testbed_image.log }}
      when: __virtual_testbed_image.changes | length > 0

    - name: Build the image
      rpma.testbed.virtual_image:
      when: __virtual_testbed_image.changes | length > 0

    - name: Start the guests
      tags: [boot]
      rpma.testbed.virtual_guests:
        state: started
        directory: "{{ virtual_testbed_dir }}"
        names: "{{ virtual_testbed_guests }}"
        image: "{{ __virtual_testbed_image.path }}"
        memory_mib: "{{ virtual_testbed_memory_mib }}"
        nvdimm_mib: "{{ virtual_testbed_nvdimm_mib }}"
        rails: "{{ virtual_testbed_rails }}"
        pcie_switch: "{{ virtual_testbed_pcie_switch }}"
