"""A load on every CPU of the nodes on which the target's servers run, in percent."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..model.flows import numa_of, sound_ports
from ..model.host_facts import HostFacts, required
from .base import SwitchedState


class TargetCpuLoad(SwitchedState):
    name, label = "target_cpu_load", "CPU load"
    schema: ClassVar[dict[str, Any]] = {"type": "integer", "minimum": 0, "maximum": 100}
    temporary = True
    axis_label = "Load on the target's CPUs, in %"

    def place(self, value: int) -> str:
        return f"{value}% CPU load"

    def as_provisioned(self, _target: HostFacts) -> int:
        return 0

    def role_value(self, wanted: int | None, host: HostFacts) -> dict[str, Any]:
        nodes = dict.fromkeys(required(numa_of(host, at))["cpus"] for at in sound_ports(host) or [0])
        return {"percent": wanted or 0, "cpus": ",".join(nodes)}

    def shown(self, conditions: Mapping[str, Any], _in_report: bool = False) -> str:
        return f"{conditions[self.name]}%"


STATE = TargetCpuLoad()
