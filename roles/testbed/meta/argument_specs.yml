---
argument_specs:
  main:
    short_description: Check the inventory and make the plan, contacting no host
    description: Exports C(testbed_plan), from which the other roles take their peers and sizes.
    examples: |
      - name: Check the inventory, and plan a suite
        hosts: initiators:targets
        gather_facts: false
        vars:
          testbed_suites: write
          testbed_profile: smoke
        roles:
          - rpma.testbed.testbed
    options: &options
      testbed_interface:
        description: Per host, the test link's interface. It may be a bond or a VLAN.
        type: str
      testbed_address:
        description: Per host, its IPv4 or IPv6 address on the test link, with /24 or /64 unless another length is given.
        type: str
      testbed_rails:
        description: >-
          Per host, a list of ports that replaces the two variables above. Each has an C(interface) or an C(rdma_device),
          and may have an C(address), an C(rdma_port), a C(gid_index) and a C(numa_node).
        type: raw
      testbed_target:
        description: An initiator's target. By default the only one.
        type: str
      testbed_link_mbps:
        description: Per host, the speed that expectations take its link to have, in Mb/s. By default the NIC's own.
        type: raw
      testbed_switch:
        description: Per host, any name. Pairs that share one take turns.
        type: raw
      testbed_allow_erase:
        description: The namespaces, regions, sockets and block devices that may be overwritten, and a job file's files and folders. By default none.
        type: raw
      testbed_suites:
        description: Names of suites or paths of suite files, as a list or comma-separated.
        type: raw
        default: [read, write, mix]
      testbed_profile:
        description: >-
          C(adaptive) repeats each point until it is precise, C(full) is Intel's published method, and C(smoke) is a short check.
        type: str
        default: adaptive
      testbed_precision:
        description: Under C(adaptive), the half-width of the interval that a point is to reach, in percent of its mean.
        type: raw
        default: 2
      testbed_points:
        description: The ids of the points to measure, as a list or comma-separated. C(plan.yml) prints them.
        type: raw
        default: all
      testbed_series:
        description: The only series to measure, by names or patterns, as a list or comma-separated.
        type: raw
        default: []
      testbed_sweeps:
        description: The only sweeps to measure, by names or patterns, as a list or comma-separated.
        type: raw
        default: []
      testbed_x:
        description: Other values for the sweeps over a parameter, as a mapping to lists or as C(bs=4k,64k threads=1).
        type: raw
        default: {}
      testbed_devices:
        description: Per host, the block devices to measure, as paths or as names mapped to paths. By default V(pmem).
        type: raw
      testbed_dimm_slots:
        description: Per host, the name of a shipped slot map, or sockets mapped to their controllers' channels' slots.
        type: raw
      testbed_setting:
        description: "One value for each of some host states, which all points get, as in C(tuned.yml): C({mtu: 9000})."
        type: raw
        default: {}
      testbed_variants:
        description: Names mapped to variants, or a list of kernels, in which V(current) is the running one. The first is the baseline.
        type: raw
        default: {}
      testbed_variant_hosts:
        description: The ends that O(testbed_variants) applies to.
        type: str
        choices: [both, target, initiator]
        default: both
      testbed_vary:
        description: Values for what the suites hold fixed, written as in C(testbed_x). Each series that allows it gets each.
        type: raw
        default: {}
      testbed_repeats:
        description: >-
          How often each point is measured. C(auto) is what the suites say, or else what C(adaptive) finds that it needs.
          Under other profiles, that is 4 if C(testbed_vary) has C(mtu), C(numa) or C(target_cpu_load), and else 1.
        type: raw
        default: auto
      testbed_run:
        description: The run's name. By default a time stamp. The name of an existing run resumes it.
        type: raw
        default: ""
      testbed_results_dir:
        description: Where runs go, relative to the current directory.
        type: str
        default: results
      testbed_attempts:
        description: How often a point is tried before it counts as failed.
        type: int
        default: 2
      testbed_give_up_after:
        description: How many points in a row may fail at their first try before their pair stops.
        type: int
        default: 5
      testbed_stop_by:
        description: When the run must have stopped, as C(90m), C("06:30") or C(2027-01-31T06:30).
        type: raw
        default: ""
      testbed_pairs:
        description:
          - V(inventory) pairs each initiator with its target, V(all) every host with every other, and V(quick) each with two.
          - V(auto) is V(all) for the suite link, and otherwise V(inventory).
        type: str
        default: auto
      testbed_ceilings:
        description: Add short points for the unloaded round trips and the media that the plan does not measure.
        type: bool
        default: true
      testbed_budget:
        description: A time, such as C(1h), that the run may take. Under C(adaptive), it goes to the widest intervals first.
        type: raw
        default: ""
      testbed_timeline:
        description: Whether the NIC's bytes and the CPUs are sampled during each point.
        type: bool
        default: true
      testbed_note:
        description: Free text that is stored with the run, and shown wherever the run is.
        type: raw
        default: ""
      testbed_before_point:
        description: A file of tasks that both hosts of a pair run before each point.
        type: str
        default: ""
      testbed_after_point:
        description: A file of tasks to run after each point. The files in C(testbed_point.dir) are then fetched.
        type: str
        default: ""
      testbed_numa_node:
        description: Per host, the node to measure on. By default the NIC's.
        type: raw
      testbed_pmem_region:
        description: Per host, the PMem region to use. By default one on that node.
        type: raw
      testbed_root_port:
        description: Per host, the PCI address of the root port with DDIO's register. By default the NIC's.
        type: raw
      testbed_rdma_device:
        description: Per host, the RDMA device. By default the interface's.
        type: raw
      testbed_rdma_port:
        description: Per host, the RDMA device's port. By default the interface's.
        type: raw
      testbed_gid_index:
        description: Per host, the GID's index. By default it is found from the interface.
        type: raw
      testbed_cache_dir:
        description: Where the control node keeps sources, images and guests. By default C(~/.cache/rpma-testbed).
        type: str
      testbed_reminder:
        description: A line to print after each run's summary.
        type: str
  show:
    short_description: Print the points and the expected duration
    description: With O(testbed_run), it also writes that run's C(plan.json).
    options: *options
