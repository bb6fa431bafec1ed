"""A file system on the initiator's block device, which DRBD mirrors to the target's."""

from typing import Any

from .base import FixtureState


class Drbd(FixtureState):
    name = "drbd"

    def own_queue_pairs(self, value: dict[str, Any]) -> tuple[str, ...]:
        return ("[rdma_cm]",) if value["transport"] == "rdma" else ()


STATE = Drbd()
