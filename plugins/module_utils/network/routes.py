"""Makes sure that the traffic of a link takes that link. Most tools name no interface, and take the route."""

import ipaddress
import json
from typing import Any, Dict, List, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import nic
from ..settings.reconciler import Reconciler
from .netdev import InterfaceSetting, sibling_rails

# What picks a rail's route where the destination does not.
BY_SOURCE, BY_VRF = "its source address", "its VRF"
REMEDY = "Give both hosts' addresses a subnet that only the test link uses, or add a route over that link."


class ArpSetting(InterfaceSetting):
    kind = "ArpSetting"
    title = "{name} of {interface}"

    @property
    def path(self) -> str:
        return f"/proc/sys/net/ipv4/conf/{self.interface}/{self.args['name']}"

    def read(self) -> int:
        return int(self.host.read(self.path) or 0)

    def write(self, value: int) -> None:
        self.host.path(self.path).write_text(f"{value}\n")


class PeerRoute(InterfaceSetting):
    kind = "PeerRoute"
    title = "the route to {peer} over {interface}"

    def _words(self, verb: str) -> List[str]:
        family = "-6" if ":" in self.args["peer"] else "-4"
        return ["ip", family, "route", verb, self.args["peer"], "dev", self.interface]

    def read(self) -> str:
        return "present" if self.host.run(self._words("show"), self.remedy).strip() else "absent"

    def write(self, value: str) -> None:
        words = [*self._words("add"), "src", self.args["source"]] if value == "present" else self._words("delete")
        self.host.run(words, "See `ip route`. A route that the host has is not replaced.")


def vrf_of(host: Host, interface: str) -> str:
    master = host.path(f"{nic.INTERFACES}/{interface}/master")
    if not master.exists() or any((master / name).exists() for name in ("bonding", "bridge", "device")):
        return ""
    (link,) = json.loads(host.run(["ip", "-json", "-details", "link", "show", "dev", interface]))
    return str(link["master"]) if link.get("linkinfo", {}).get("info_slave_kind") == "vrf" else ""


def _way_out(host: Host, address: str, *selectors: str) -> Optional[str]:
    routes = json.loads(host.attempt(["ip", "-json", "route", "get", address, *selectors]).stdout or "[]")
    return str(routes[0]["dev"]) if routes else None


def require_route(host: Host, interface: str, address: str, *selectors: str) -> None:
    """Otherwise results would describe another link."""
    found = _way_out(host, address, *selectors)
    if found is None:
        raise Problem(f"There is no route to {address}.", REMEDY)
    if found != interface:
        raise Problem(f"The route to {address} leads through {found}, not through {interface}.", REMEDY)


def separate(reconciler: Reconciler, interface: str, address: str, peers: List[str]) -> bool:
    """Keeps the rails of one subnet apart. Returns whether they are.

    Otherwise Linux sends all of a subnet's traffic over its first interface, and each answers ARP for the others.
    """
    host, own = reconciler.host, ipaddress.ip_interface(address)
    if vrf_of(host, interface) or not any(own.network.overlaps(one) for one in sibling_rails(reconciler).values()):
        return True
    least = {"arp_ignore": 1, "arp_announce": 2} if own.version == 4 else {}
    settings = {ArpSetting(reconciler, interface=interface, name=name): value for name, value in least.items()}
    answers_alone = reconciler.want_all([(one, max(one.read(), value)) for one, value in settings.items()])
    if reconciler.live and least:
        # Another rail of the peer may have answered for this address.
        for peer in peers:
            host.run(["ip", "neighbour", "flush", "to", peer, "dev", interface])
    strays = [one for one in peers if ipaddress.ip_address(one) in own.network and _way_out(host, one) != interface]
    routes = [PeerRoute(reconciler, interface=interface, peer=peer, source=str(own.ip)) for peer in strays]
    return (
        reconciler.want_all([(route, "present") for route in routes], f"the routes over {interface}") and answers_alone
    )


def describe(host: Host, interface: str, source: str, peers: List[str]) -> Dict[str, Any]:
    """Says what a tool must do to take the rail's routes. Raises Problem if a peer cannot be reached over it."""
    vrf = vrf_of(host, interface)
    if not vrf and all(_way_out(host, peer) == interface for peer in peers):
        return {}
    for peer in peers:
        require_route(host, interface, peer, *(["vrf", vrf] if vrf else ["from", source]))
    return {"routed_by": BY_VRF, "vrf": vrf} if vrf else {"routed_by": BY_SOURCE}


def ping_source(link: Any) -> str:
    """Returns what ping's -I must name for its frames to take the link."""
    return str(link["address"] if link.get("routed_by") == BY_SOURCE else link["interface"])
