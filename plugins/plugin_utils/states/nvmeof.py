"""A block device of the target, exported over NVMe-oF and connected on the initiator."""

from typing import Any

from .base import FixtureState


class Nvmeof(FixtureState):
    name = "nvmeof"

    def own_queue_pairs(self, value: dict[str, Any]) -> tuple[str, ...]:
        return ("[rdma_cm]",) if value["transport"] == "rdma" else ()


STATE = Nvmeof()
