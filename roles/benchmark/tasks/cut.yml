---
# Each step is a block, because a host learns that its partner has failed only once a block has been left.
- name: Cut the power under load
  when: inventory_hostname in __benchmark_batch.busy and __benchmark_going
  module_defaults:
    rpma.testbed.run_cut:
      course: "{{ __benchmark_course }}"
      pair: "{{ __benchmark_pair }}"
      timeout: "{{ __benchmark_reconnect }}"
  vars:
    __benchmark_is_target: "{{ inventory_hostname == __benchmark_pair.target }}"
    __benchmark_cuts: "{{ hostvars[__benchmark_pair.initiator].__benchmark_load.is_due }}"
  block:
    - name: Get the target ready
      when: __benchmark_is_target
      block:
        - name: Make sure that the cut would hit the right machine
          ansible.builtin.include_role:
            name: rpma.testbed.durability
            rolespec_validate: false

        - name: Start the servers
          rpma.testbed.run_cut:
            step: serve
            entered: "{{ __benchmark_pair_entered }}"
            port: "{{ benchmark_port }}"
            grace_seconds: "{{ __benchmark_grace }}"
      rescue: &halt
        - name: Stop the pair
          ansible.builtin.include_tasks: halt.yml

    - name: Get the initiator ready
      when: not __benchmark_is_target
      block:
        - name: Connect the writers
          rpma.testbed.run_cut:
            step: connect
      rescue: *halt

    - name: Save what is not ours
      when: __benchmark_is_target
      block:
        - name: Sync the target's file systems
          rpma.testbed.run_cut:
            step: prepare
      rescue: *halt

    - name: Load the target
      when: not __benchmark_is_target
      block:
        - name: Write until a random moment
          rpma.testbed.run_cut:
            step: load
          register: __benchmark_load
      rescue: *halt

    - name: Make the cut
      when: __benchmark_is_target and __benchmark_cuts
      block:
        - name: Cut the power, and wait for the boot
          ansible.builtin.include_role:
            name: rpma.testbed.durability
            tasks_from: cut
            rolespec_validate: false

        - name: Confirm that it has booted anew
          rpma.testbed.run_cut:
            step: confirm
      rescue: *halt

    - name: End the load
      when: not __benchmark_is_target and __benchmark_cuts
      block:
        - name: Ask the writers what was acknowledged
          rpma.testbed.run_cut:
            step: collect
      rescue: *halt

    - name: Judge the cut
      when: __benchmark_is_target
      block:
        - name: Look for the records on the target
          rpma.testbed.run_cut:
            step: conclude
            by: "{{ durability_means }}"
      rescue: *halt
