---
- name: Renew the lease
  ansible.builtin.import_role:
    name: rpma.testbed.lease
  vars:
    lease_purpose: "{{ __benchmark_purpose }}"
    lease_seconds: "{{ __benchmark_round.seconds_left }}"
    __lease_patience: "{{ benchmark_reconnect_seconds }}"

- name: Switch DDIO
  ansible.builtin.include_role:
    name: rpma.testbed.ddio
  vars:
    ddio_state: "{{ __benchmark_stage.state.ddio }}"
  when: inventory_hostname == __benchmark_pair.target and __benchmark_going

- name: Note the state, and whether the host has rebooted
  ansible.builtin.set_fact:
    __benchmark_ddio: "{{ hostvars[__benchmark_pair.target].ddio_found.ddio | default(none) }}"
    __benchmark_rebooted: >-
      {{ (ddio_found if inventory_hostname == __benchmark_pair.target else lease_found).boot_id != __benchmark_boot }}
  when: __benchmark_going

# Both ends take part, since the link is checked from both.
- name: Put back what that undid
  when: __benchmark_going and __benchmark_ends | map('extract', hostvars, '__benchmark_rebooted') | select | list != []
  block:
    - name: Read the host anew
      ansible.builtin.include_role:
        name: rpma.testbed.provision
        tasks_from: recheck
      vars:
        __roce_at_hand: "{{ __benchmark_ends | difference([inventory_hostname]) }}"

    - name: Keep the findings
      ansible.builtin.import_tasks: findings.yml

    - name: Note what has moved
      rpma.testbed.run_refresh:
        folder: "{{ benchmark_run.folder }}"
        hosts: "{{ {inventory_hostname: __benchmark_host} }}"
      # All write one manifest.
      throttle: 1
