"""Guesses which ports of two hosts are cabled to each other. No I/O."""

import ipaddress
import re
from itertools import product

from .listing import gbps, link_layer
from .survey import Port, Survey

PortPair = tuple[Port, Port]
# A subnet this small has room only for a port and its router.
POINT_TO_POINT = 4


def _has_route(port: Port, address: str) -> bool:
    return any(ipaddress.ip_interface(address).ip in ipaddress.ip_network(one) for one in port["routes"])


def shared_addresses(one: Port, other: Port) -> tuple[str, str] | None:
    """Returns an address of each port, if two of theirs are in one subnet, or each port has a route to the other's."""
    for own, theirs in product(one["addresses"], other["addresses"]):
        first, second = ipaddress.ip_interface(own), ipaddress.ip_interface(theirs)
        is_routed = _has_route(one, theirs) and _has_route(other, own)
        if (first.network == second.network or is_routed) and first.ip != second.ip:
            return own, theirs
    return None


def _is_routed(port: Port) -> bool:
    """Whether it leads to a router by routes that do not show whom it reaches, as a default route in a VRF."""
    sizes = [ipaddress.ip_interface(address).network.num_addresses for address in port["addresses"]]
    return bool(sizes and not port["routes"] and (port["has_gateway"] or min(sizes) <= POINT_TO_POINT))


def _is_possible(one: Port, other: Port) -> bool:
    """A port that carries SSH may get no address, and one whose address the other cannot reach is cabled elsewhere."""
    both = (one, other)
    if shared_addresses(one, other):
        return True
    if any(port["carries_ssh"] for port in both) or (link_layer(one) == "InfiniBand") != (
        link_layer(other) == "InfiniBand"
    ):
        return False
    return all(port["rdma"] and _is_routed(port) for port in both) or all(
        port["backed"] and not port["addresses"] for port in both
    )


def _is_live(port: Port) -> bool:
    """A port that is down may have no cable. InfiniBand shows its cable even while IPoIB is down."""
    rdma = port["rdma"]
    return port["state"] == "up" or bool(rdma and (rdma["link_layer"], rdma["state"]) == ("InfiniBand", "ACTIVE"))


def likelihood(one: Port, other: Port) -> tuple[float, ...]:
    both = (one, other)
    return (
        all(port["state"] != "no carrier" for port in both),
        all(port["rdma"] for port in both) and link_layer(one) == link_layer(other),
        not any(port["carries_ssh"] for port in both),
        all(port["rdma"] and _is_live(port) for port in both),
        bool(shared_addresses(one, other)),
        all(port["state"] == "up" for port in both),
        gbps(one) == gbps(other),
        min(gbps(one) or 0, gbps(other) or 0),
        one["interface"] == other["interface"],
    )


def port_pairs(one: Survey, other: Survey) -> list[PortPair]:
    """The likeliest comes first."""
    possible = [pair for pair in product(one["ports"], other["ports"]) if _is_possible(*pair)]
    return sorted(possible, key=lambda pair: likelihood(*pair), reverse=True)


def _place(port: Port) -> list[str]:
    """Sorts rail2 before rail10."""
    return [part.zfill(10) for part in re.split(r"(\d+)", port["interface"])]


def _of_one_kind(own: list[Port], theirs: list[Port]) -> list[PortPair]:
    """Pairs by subnet, and the rest by order. A port without a cable keeps its place, or the later ones would shift."""
    found, unpaired = [], []
    for port in own:
        if partner := next((other for other in theirs if shared_addresses(port, other)), None):
            theirs = [other for other in theirs if other is not partner]
            found.append((port, partner))
        else:
            unpaired.append(port)
    if len(unpaired) != len(theirs):
        unpaired, theirs = list(filter(_is_live, unpaired)), list(filter(_is_live, theirs))
    # Without RDMA, a port that nobody has set up is more likely a spare one on the board.
    return found + [pair for pair in zip(unpaired, theirs, strict=False) if pair[0]["rdma"] and _is_possible(*pair)]


def rails_between(one: Survey, other: Survey, best: PortPair) -> list[PortPair]:
    """Returns the pairs of ports that are rails beside the likeliest, and that one, in the first host's order."""

    def ports(host: Survey, layer: str) -> list[Port]:
        return sorted(
            (port for port in host["ports"] if link_layer(port) == layer and not port["carries_ssh"]), key=_place
        )

    layers = {link_layer(port) for port in one["ports"] if bool(port["rdma"]) == bool(best[0]["rdma"])}
    found = [pair for layer in sorted(layers) for pair in _of_one_kind(ports(one, layer), ports(other, layer))]
    # Where some are cabled, a port that is dead on both hosts is not meant to be used.
    found = [pair for pair in found if any(map(_is_live, pair))] or [
        pair for pair in found if all(port["state"] != "no carrier" for port in pair)
    ]
    return sorted(found, key=lambda pair: _place(pair[0])) if found[1:] and not best[0]["carries_ssh"] else [best]
