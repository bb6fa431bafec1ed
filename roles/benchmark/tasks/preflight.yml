---
- name: Write the patterns
  ansible.builtin.import_tasks: course.yml

- name: Check that the patterns have arrived
  block:
    - name: Find the patterns in the PMem
      rpma.testbed.run_probe:
        course: "{{ __benchmark_course }}"
        pair: "{{ item }}"
        timeout: "{{ __benchmark_reconnect }}"
      delegate_to: "{{ item.target }}"
      loop: "{{ __benchmark_preflight.pairs | selectattr('initiator', 'eq', inventory_hostname) }}"
      when: __benchmark_halt == '' and __benchmark_halts[item.target] | default('lost') == ''
  rescue:
    - name: Stop the pair
      ansible.builtin.include_tasks: halt.yml
