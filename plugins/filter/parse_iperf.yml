---
DOCUMENTATION:
  name: parse_iperf
  short_description: Turn one end's output of iperf 2 into metrics
  description:
    - Takes what a client or a server prints with C(--reportstyle C), over TCP or UDP, and adds up its streams.
    - A UDP server's rate is what it received, and it also has the C(loss) of datagrams by iperf's own count.
    - Fails, with the cause, on an error message, on a cut row, and if there is no row.
  options:
    _input:
      description: The tool's output.
      type: str
      required: true
  author: The rpma.testbed maintainers
RETURN:
  _value:
    description: Rows of C(metric), C(value) and C(unit). Bandwidth is in Gb/s.
    type: list
    elements: dict
