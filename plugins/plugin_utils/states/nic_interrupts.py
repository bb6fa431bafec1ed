"""Whether the NICs' interrupts go to their own socket, or to another."""

from typing import Any, ClassVar

from ..model.host_facts import HostFacts
from .factor import Factor
from .numa import FAR, NEAR
from .numa import STATE as NUMA


class NicInterrupts(Factor):
    name, label = "nic_interrupts", "Interrupts"
    schema: ClassVar[dict[str, Any]] = {"enum": [NEAR, FAR]}
    extremes = (FAR, NEAR)
    needs_link = True

    def unsupported_reason(self, wanted: str, host: HostFacts) -> str | None:
        return NUMA.unsupported_reason(wanted, host)


STATE = NicInterrupts()
