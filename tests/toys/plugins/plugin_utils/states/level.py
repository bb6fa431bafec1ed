"""A toy state, which is the size of a file on the target."""

from .base import SwitchedState


class Level(SwitchedState):
    name = "level"
    label = "Fill level"
    schema = {"type": "integer", "minimum": 1}  # noqa: RUF012


STATE = Level()
