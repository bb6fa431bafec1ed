"""The MTU of the test link, on both ends."""

from typing import Any, ClassVar

from ..model.host_facts import HostFacts, has_ipv6
from ..model.records import ENDS
from .base import SwitchedState

LEAST_FOR_IPV6 = 1280


class LinkMtu(SwitchedState):
    name, label = "mtu", "MTU"
    ends = ENDS
    schema: ClassVar[dict[str, Any]] = {"type": "integer", "minimum": 576, "maximum": 65535}
    temporary = needs_link = True
    programs: ClassVar[dict[str, str]] = {"ping": "iputils-ping"}
    routine_messages = ("changing MTU from", "Set mtu to")

    def unsupported_reason(self, wanted: int, host: HostFacts) -> str | None:
        if not host["link"]:
            return "This plan has no link whose MTU could be set."
        if host["link"].get("transport") == "InfiniBand":
            return "On InfiniBand, the subnet manager sets the MTU."
        if has_ipv6(host) and wanted < LEAST_FOR_IPV6:
            return f"IPv6 needs an MTU of {LEAST_FOR_IPV6} or more."
        return None

    def as_provisioned(self, target: HostFacts) -> int | None:
        return link["mtu"] if (link := target.get("link")) else None

    def role_value(self, wanted: int | None, host: HostFacts) -> dict[str, Any]:
        return {"bytes": wanted, "link": host["link"]}


STATE = LinkMtu()
