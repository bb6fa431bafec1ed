---
argument_specs:
  main:
    short_description: Watch a block device, and write its load as a step file and a workload file
    description: Exports C(capture_written). It neither opens the device nor installs anything.
    examples: |
      - name: Capture ten minutes of a database
        hosts: db1
        become: true
        vars:
          capture_device: /dev/nvme0n1
          capture_seconds: 10m
        roles:
          - rpma.testbed.capture
    options:
      capture_device:
        description: The disk or partition to watch. If C(capture_input) has several devices, one of them, such as C(8,0).
        type: str
        default: ""
      capture_seconds:
        description: How long to watch, such as C(90) or C(24h).
        type: raw
        default: 60
      capture_input:
        description: A file on the control node with the output of C(blkparse), which is read in place of watching a host.
        type: str
        default: ""
      capture_output:
        description: The new step file. The workload file gets the same name with C(.yml). Neither may exist.
        type: str
        default: captured.csv
  choose:
    short_description: Choose the one host that capture.yml watches
    options:
      capture_host:
        description: The host to watch. It may be left out if the inventory has only one target, or only one host.
        type: str
        default: ""
