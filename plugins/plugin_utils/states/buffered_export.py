"""The control of a power cut: a file in the target's page cache, which the initiator has connected to."""

from .base import FixtureState


class BufferedExport(FixtureState):
    name, role = "buffered_export", "durability"


STATE = BufferedExport()
