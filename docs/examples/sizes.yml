---
name: sizes
sweeps:
  size: { x: bytes, values: [1KiB, 16KiB, 64KiB] }
series:
  write-bw:
    tool: command
    parameters:
      server: [./all-sizes.sh, "${rdma_device}", "${gid_index}", "${port}"]
      client: [./all-sizes.sh, "${rdma_device}", "${gid_index}", "${port}", "${target_address}"]
      seconds: 60
      rows: '^ *(?P<bytes>\d+) +\d+ +[\d.]+ +(?P<bw_avg>[\d.]+)\s'
      metrics:
        bw_avg: { unit: Gb/s, direction: write }
