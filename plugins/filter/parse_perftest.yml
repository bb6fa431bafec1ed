---
DOCUMENTATION:
  name: parse_perftest
  short_description: Turn perftest's output into metrics
  description:
    - Takes the table that a perftest client prints, or the file of C(--out_json) in either dialect.
    - Fails, with the cause, on an error message, a missing or cut row and a result of zero.
    - Do not give it the output of C(--report-cycles), in which perftest still calls its cycles usec.
  options:
    _input:
      description: The tool's output.
      type: str
      required: true
  author: The rpma.testbed maintainers
RETURN:
  _value:
    description: >-
      Rows of C(metric), C(value) and C(unit), told apart by C(bs).
      Latency is in usec and bandwidth in Gb/s.
    type: list
    elements: dict
