---
- name: Note that the host is to be turned on again, however this run ends
  rpma.testbed.power_record:
    state: "off"
    directory: "{{ __durability_records }}"

- name: Cut the power
  block:
    - name: Turn the power off
      ansible.builtin.import_tasks: switch.yml
      vars:
        __durability_state: "off"

    - name: Leave it off until the memory has faded
      ansible.builtin.wait_for:
        timeout: "{{ __durability_off_seconds }}"
      delegate_to: localhost
      vars:
        ansible_become: false
        ansible_python_interpreter: "{{ __durability_local_python }}"
      when: __durability_off_seconds | int > 0
  always:
    - name: Turn the power on
      ansible.builtin.import_tasks: turn_on.yml
