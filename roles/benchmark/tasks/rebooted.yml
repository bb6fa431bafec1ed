---
# Both ends take part, because the link is checked from both.
- name: Take the temporary states away, which provisioning would find as drift
  rpma.testbed.run_cleanup:
  when: __benchmark_batch.set_up.temporary != []

- name: Read the host anew
  ansible.builtin.include_role:
    name: rpma.testbed.provision
    tasks_from: recheck
  vars:
    __testbed_in_variant: true
    __roce_at_hand: "{{ __benchmark_ends | difference([inventory_hostname]) }}"

- name: Keep the host's new record
  ansible.builtin.set_fact:
    __benchmark_host: "{{ provision_found.record }}"
    __benchmark_boot: "{{ numa_found.boot_id }}"

- name: Check that it is the same testbed, and update the manifest
  rpma.testbed.run_refresh:
    course: "{{ benchmark_run.course }}"
    variant: "{{ __benchmark_batch.set_up.variant }}"
    hosts: "{{ {inventory_hostname: __benchmark_host} }}"
  # All write one manifest.
  throttle: 1
