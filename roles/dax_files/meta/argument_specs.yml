---
argument_specs:
  main:
    short_description: Mount a file system for the files that fio serves
    description: Exports C(dax_files_found.state). A run uses it for C(memory=fsdax). The next run, restore.yml and a reboot take it away.
    examples: |
      - name: Mount a file system for the files that fio serves
        hosts: targets
        become: true
        roles:
          - rpma.testbed.dax_files
    options:
      dax_files_device:
        description: The device to format and mount with DAX, as a path or C(pmem). Without one, the files are in tmpfs.
        type: str
        default: ""
  enter:
    short_description: Mount a file system for the files that fio serves
    description: A run calls this with the two variables below.
    options:
      testbed_state:
        description: What the points ask for. The C(device), or none for tmpfs.
        type: raw
      testbed_pair:
        description: The names of the C(initiator) and the C(target) in the inventory.
        type: dict
