"""Whether a Mellanox port is InfiniBand or Ethernet, on both ends. Its firmware switches it at a reboot."""

from typing import Any, ClassVar

from ..hosts.record import with_facts
from ..model.flows import ports_of
from ..model.host_facts import HostFacts
from ..model.records import ENDS
from .base import SwitchedState

# What such a port offers. Every card that can be either has both versions of RoCE.
OFFERS = {"infiniband": {"transport": "InfiniBand"}, "ethernet": {"transport": "RoCEv2", "gid_index_v1": 0}}


class LinkType(SwitchedState):
    name, label = "link_type", "the link type"
    ends = ENDS
    schema: ClassVar[dict[str, Any]] = {"enum": list(OFFERS)}
    restored = "restored"
    needs_link = always_reboots = True
    is_always_listed = False
    remakes = r"link\.|adapter\.(flow_control|firmware_options\.LINK_TYPE_P)|drift |system\.modules\b"

    def value_behind_reboot(self, host: HostFacts) -> str | None:
        adapters = [port["adapter"] for port in ports_of(host)]
        return adapters[0].get("link_type") if len(adapters) == 1 and adapters[0] else None

    def unsupported_reason(self, _wanted: str, host: HostFacts) -> str | None:
        if self.value_behind_reboot(host):
            return None
        return (
            "The link type cannot be switched. That takes one Mellanox port that can be either, with an address, "
            "its PCI address as testbed_interface, and no roce_link_type."
        )

    def foreseen(self, wanted: str, host: HostFacts) -> HostFacts:
        return host if self.value_behind_reboot(host) == wanted else with_facts(host, {"link": OFFERS[wanted]})


STATE = LinkType()
