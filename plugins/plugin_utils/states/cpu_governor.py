"""The frequency governor of all CPUs."""

from typing import Any, ClassVar

from .factor import Factor


class CpuGovernor(Factor):
    name, label = "cpu_governor", "Governor"
    schema: ClassVar[dict[str, Any]] = {"type": "string", "pattern": "^[a-z]+$"}
    extremes = ("powersave", "performance")


STATE = CpuGovernor()
