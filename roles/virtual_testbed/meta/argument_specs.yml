---
argument_specs:
  main:
    short_description: Build the image if needed, and start the guests
    description: Run it once, for the play's hosts. It works on the control node.
    examples: |
      - name: Start the guests of inventories/virtual
        hosts: virtual
        gather_facts: false
        vars:
          virtual_testbed_release: 13
        tasks:
          - name: Start them
            ansible.builtin.import_role:
              name: rpma.testbed.virtual_testbed
            run_once: true
    options:
      virtual_testbed_dir: &dir
        description: Holds the guests' disks, keys, consoles and C(ssh_config). It is removed when they stop.
        type: str
        required: true
      virtual_testbed_guests:
        description: The names of two to four guests.
        type: list
        elements: str
        required: true
      virtual_testbed_image_dir:
        description: Where images are kept. By default under C(testbed_cache_dir).
        type: str
      virtual_testbed_release:
        description: The guests' release of Debian.
        type: int
        choices: [12, 13]
        default: 12
      virtual_testbed_memory_mib:
        description: Each guest's memory, half of it on either NUMA node.
        type: int
        default: 2048
      virtual_testbed_nvdimm_mib:
        description: The size of each guest's NVDIMM, a sparse file.
        type: int
        default: 8192
      virtual_testbed_nvdimm_volatile:
        description: Whether a guest's NVDIMM loses, at a power cut, all that the writers have sent to it.
        type: bool
        default: false
      virtual_testbed_rails:
        description: Each guest's number of test NICs, 1 or 2. C(test0) is on NUMA node 1, and C(test1) on node 0.
        type: int
        default: 1
      virtual_testbed_pcie_switch:
        description: Whether those NICs share a PCIe switch on node 1 instead.
        type: bool
        default: false
      virtual_testbed_mirrors:
        description: Lines for the image's C(sources.list). By default the control node's Debian mirrors.
        type: list
        elements: str
        default: []
      virtual_testbed_packages:
        description: The image's packages.
        type: list
        elements: str
  down:
    short_description: Stop the guests and discard their disks
    options:
      virtual_testbed_dir: *dir
