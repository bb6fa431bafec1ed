"""What the states have in common that the module factor_switch sets."""

from typing import Any, ClassVar

from ..model.flows import sound_ports
from ..model.host_facts import HostFacts, ReadBack, required
from ..model.records import ENDS
from .base import SwitchedState


class Factor(SwitchedState):
    role, ends = "factor", ENDS
    temporary, is_always_listed = True, False
    # The untuned value and the tuned one.
    extremes: ClassVar[tuple[Any, ...]] = ()

    def levels(self, _target: HostFacts) -> list[Any]:
        return list(self.extremes)

    def role_value(self, wanted: Any, host: HostFacts) -> dict[str, Any]:
        bound = ((port["interface"], required(port["numa"])) for port in sound_ports(host).values())
        ports = [{"interface": name, "local": numa["node"], "remote": numa.get("remote_node")} for name, numa in bound]
        return {"state": self.name, "value": wanted, "ports": ports}

    def conditions(self, found: ReadBack) -> dict[str, Any]:
        return {self.name: "as found" if found.get("value") is None else found["value"]}
