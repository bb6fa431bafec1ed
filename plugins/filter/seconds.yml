---
DOCUMENTATION:
  name: seconds
  short_description: Turn a time as people write it into seconds
  description:
    - Takes V(60), V(60s), V(1m), V(1h30m) or V(500ms), and fails on anything else.
  positional: what
  options:
    _input:
      description: The time.
      type: raw
      required: true
    what:
      description: What an error calls it.
      type: str
      default: A time
  author: The rpma.testbed maintainers
RETURN:
  _value:
    description: The seconds, as an integer if they are whole.
    type: float
