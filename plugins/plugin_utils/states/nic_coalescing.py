"""The microseconds for which the NICs hold an interrupt back."""

from typing import Any, ClassVar

from .factor import Factor


class NicCoalescing(Factor):
    name, label = "nic_coalescing", "Coalescing"
    schema: ClassVar[dict[str, Any]] = {"type": "integer", "minimum": 0, "maximum": 10000}
    extremes = (64, 0)
    needs_link = True
    programs: ClassVar[dict[str, str]] = {"ethtool": "ethtool"}


STATE = NicCoalescing()
