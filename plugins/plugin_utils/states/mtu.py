"""The MTU of the test link, on both ends."""

from typing import Any, ClassVar

from ...module_utils.network.rails import numbered
from ..model.flows import sound_ports
from ..model.host_facts import HostFacts
from ..model.records import ENDS
from .base import SwitchedState

LEAST_FOR_IPV6, ETHERNETS, FOR_ROCE = 1280, 1500, 4200


class LinkMtu(SwitchedState):
    name, label = "mtu", "MTU"
    ends = ENDS
    schema: ClassVar[dict[str, Any]] = {"type": "integer", "minimum": 576, "maximum": 65535}
    temporary = needs_link = True
    programs: ClassVar[dict[str, str]] = {"ping": "iputils-ping"}
    routine_messages = ("changing MTU from", "Set mtu to")

    def unsupported_reason(self, wanted: int, host: HostFacts) -> str | None:
        ports = list(sound_ports(host).values())
        if not ports:
            return "This plan has no link whose MTU could be set."
        if any(port.get("transport") == "InfiniBand" for port in ports):
            return "On InfiniBand, the subnet manager sets the MTU."
        if wanted < LEAST_FOR_IPV6 and any(":" in port["address"] for port in ports):
            return f"IPv6 needs an MTU of {LEAST_FOR_IPV6} or more."
        return None

    def as_provisioned(self, target: HostFacts) -> int | None:
        return next((port["mtu"] for port in sound_ports(target).values()), None)

    def levels(self, target: HostFacts) -> list[int]:
        return [ETHERNETS, max(self.as_provisioned(target) or 0, FOR_ROCE)]

    def role_value(self, wanted: int | None, host: HostFacts) -> dict[str, Any]:
        return {"bytes": wanted, "links": {numbered("link", at): port for at, port in sound_ports(host).items()}}


STATE = LinkMtu()
