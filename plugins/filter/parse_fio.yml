---
DOCUMENTATION:
  name: parse_fio
  short_description: Turn fio's output into metrics
  description:
    - Takes the output of C(fio --output-format=json), with any notices before it.
    - Fails, with the cause, on a job error, on a cut report and on a run without I/O.
  options:
    _input:
      description: The tool's output.
      type: str
      required: true
  author: The rpma.testbed maintainers
RETURN:
  _value:
    description: >-
      Rows of C(metric), C(value) and C(unit), told apart by C(direction), C(job) and C(job_index).
      Latency is in usec and bandwidth in Gb/s.
    type: list
    elements: dict
