---
- name: Renew the lease
  vars:
    lease_purpose: "{{ __benchmark_purpose }}"
    lease_seconds: "{{ __benchmark_work.seconds_left }}"
  block:
    - name: Renew it if the host answers
      ansible.builtin.import_role:
        name: rpma.testbed.lease
      ignore_unreachable: true

    - name: Wait out a reboot that we did not ask for
      when: lease_found is unreachable
      block:
        - name: Wait for the host
          ansible.builtin.wait_for_connection:
            timeout: "{{ testbed_reboot_seconds | default(1800) }}"

        - name: Renew it now
          ansible.builtin.include_role:
            name: rpma.testbed.lease

- name: Switch DDIO
  ansible.builtin.include_role:
    name: rpma.testbed.ddio
  vars:
    ddio_state: "{{ __benchmark_stage.state.ddio }}"
  when: __benchmark_work.serves

- name: Note whether the host has rebooted
  ansible.builtin.set_fact:
    __benchmark_rebooted: "{{ (ddio_found if __benchmark_work.serves else lease_found).boot_id != __benchmark_boot }}"

# All hosts take part, since the link is checked from both ends.
- name: Put back what that undid
  when: ansible_play_hosts | map('extract', hostvars, '__benchmark_rebooted') | select | list != []
  any_errors_fatal: true
  block:
    - name: Read the hosts anew
      ansible.builtin.include_tasks: inspect.yml

    - name: Note what has moved
      rpma.testbed.run_refresh:
        folder: "{{ benchmark_run.folder }}"
        hosts: "{{ __benchmark_hosts }}"
      run_once: true # noqa: run-once[task]
