---
argument_specs:
  main:
    short_description: Provide librpmem and rpmemd, and build the driver that times them
    description:
      - Exports C(rpmem_found.rpmem). C(tasks_from=enter), on both hosts, makes the keys by which they know each other.
      - C(tasks_from=remove) takes those away, as do the next run, restore.yml and a reboot.
    examples: |
      - name: Build the driver against a PMDK that is installed
        hosts: initiators:targets
        become: true
        vars:
          rpmem_pmdk: /opt/pmdk
        roles:
          - rpma.testbed.rpmem
    options:
      rpmem_prefix:
        description: Where builds are kept.
        type: str
        default: /opt/rpma-testbed/rpmem
      rpmem_pmdk:
        description: V(distribution), or where a PMDK before 1.13 is installed.
        type: str
        default: distribution
      rpmem_debian_mirror:
        description: A mirror that has Debian 11, for a host whose distribution has no librpmem. By default the host's own.
        type: str
        default: ""
      rpmem_initiator:
        description: The initiator's name in the inventory. A run sets it.
        type: str
      rpmem_target:
        description: The target's name in the inventory. A run sets it.
        type: str
  enter:
    short_description: Make the keys by which librpmem and rpmemd know each other
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. It is empty.
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
