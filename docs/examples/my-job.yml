---
name: my-job
sweeps:
  size: { x: bs, values: [4KiB, 64KiB] }
series:
  mine:
    tool: fio_job
    parameters:
      job_file: my-client.fio
      server_job_file: my-server.fio
