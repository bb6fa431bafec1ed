"""Whether idle CPUs may sleep more deeply than C1."""

from typing import Any, ClassVar

from .factor import Factor


class CpuIdle(Factor):
    name, label = "cpu_idle", "Idle states"
    schema: ClassVar[dict[str, Any]] = {"enum": ["deep", "shallow"]}
    extremes = ("deep", "shallow")


STATE = CpuIdle()
