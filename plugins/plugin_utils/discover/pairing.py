"""Guesses which hosts are cabled to each other, and through which interfaces. No I/O."""

import ipaddress
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import MIB
from .listing import gbps, link_layer
from .survey import Port, Region, Survey

# RFC 2544 keeps the first for benchmarks. The others are private.
SUBNET_POOLS = ("198.18.0.0/15", "192.168.128.0/17", "172.16.0.0/12", "10.0.0.0/8")
# Enough for the namespace of the profile smoke.
LEAST_FREE_PMEM = 128 * MIB


class End(NamedTuple):
    host: str
    port: Port
    address: str
    # Other ports that would fit about as well.
    others: list[Port]


class Link(NamedTuple):
    initiator: End
    target: End
    # Whether both ends had their addresses already, which is good evidence that they reach each other.
    addressed: bool

    @property
    def has_rdma(self) -> bool:
        return bool(self.initiator.port["rdma"] and self.target.port["rdma"])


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


def _is_possible(one: Port, other: Port) -> bool:
    """A port that carries SSH may get no address, and one whose address the other cannot reach is cabled elsewhere."""
    if shared_addresses(one, other):
        return True
    both = (one, other)
    return all(not port["carries_ssh"] and not port["addresses"] and port["backed"] for port in both) and (
        (link_layer(one) == "InfiniBand") == (link_layer(other) == "InfiniBand")
    )


def _has_live_rdma(port: Port) -> bool:
    """A port that is down may have no cable. InfiniBand shows its cable even while IPoIB is down."""
    rdma = port["rdma"]
    return bool(rdma and (port["state"] == "up" or (rdma["link_layer"], rdma["state"]) == ("InfiniBand", "ACTIVE")))


def _likelihood(one: Port, other: Port) -> tuple[float, ...]:
    both = (one, other)
    return (
        all(port["state"] != "no carrier" for port in both),
        all(port["rdma"] for port in both) and link_layer(one) == link_layer(other),
        all(map(_has_live_rdma, both)),
        not any(port["carries_ssh"] for port in both),
        bool(shared_addresses(one, other)),
        all(port["state"] == "up" for port in both),
        gbps(one) == gbps(other),
        min(gbps(one) or 0, gbps(other) or 0),
        one["interface"] == other["interface"],
    )


def _port_pairs(one: Survey, other: Survey) -> list[tuple[Port, Port]]:
    """The likeliest comes first."""
    possible = [pair for pair in product(one["ports"], other["ports"]) if _is_possible(*pair)]
    return sorted(possible, key=lambda pair: _likelihood(*pair), reverse=True)


def usable_region(host: Survey, port: Port | None) -> Region | None:
    """Returns a region with room for a namespace of our own. One beside the port is preferred."""
    sockets = {entry[0]: entry[1] for entry in host["sockets"]}
    fit = [region for region in host["regions"] if region["usable"] and region["free"] >= LEAST_FREE_PMEM]
    beside = [one for one in fit if port and sockets.get(one["node"]) == sockets.get(port["node"])]
    return next(iter(beside or fit), None)


def free_subnets(hosts: dict[str, Survey]) -> Iterator[ipaddress.IPv4Network]:
    used = [ipaddress.IPv4Network(network, strict=False) for host in hosts.values() for network in host["networks"]]
    # A VPN takes over the default route with two halves, which claim no subnet.
    used = [network for network in used if network.prefixlen > 1]
    for pool in SUBNET_POOLS:
        for subnet in ipaddress.IPv4Network(pool).subnets(new_prefix=24):
            if not any(subnet.overlaps(network) for network in used):
                yield subnet
    raise Problem("Every private subnet is in use on these hosts.", "Give the test link its addresses by hand.")


def _as_target(name: str, host: Survey) -> tuple[bool, ...]:
    return usable_region(host, None) is not None, bool(host["regions"] or host["dax_devices"]), "target" in name


def _link(names: tuple[str, str], hosts: dict[str, Survey], subnets: Iterator[ipaddress.IPv4Network]) -> Link:
    first, second = names
    if _as_target(first, hosts[first]) > _as_target(second, hosts[second]):
        first, second = second, first
    best, *rest = _port_pairs(hosts[first], hosts[second])
    addresses = shared_addresses(*best)
    if addresses is None:
        subnet = next(subnets)
        addresses = (f"{subnet[1]}/24", f"{subnet[2]}/24")
    rivals = [pair for pair in rest if _likelihood(*pair)[:2] == _likelihood(*best)[:2]]
    ends = []
    for at, name in enumerate((first, second)):
        others = {pair[at]["interface"]: pair[at] for pair in rivals if pair[at] is not best[at]}
        ends.append(End(name, best[at], addresses[at], list(others.values())))
    return Link(ends[0], ends[1], shared_addresses(*best) is not None)


def likely_links(hosts: dict[str, Survey]) -> list[Link]:
    """Each host is in one link at most. The pairs with the best evidence are formed first."""
    scores = {}
    for one, other in combinations(hosts, 2):
        pairs = _port_pairs(hosts[one], hosts[other])
        if pairs and hosts[one]["machine"] != hosts[other]["machine"]:
            # Two hosts with PMem are each better off as the target of one without.
            has_one_target = _as_target("", hosts[one]) != _as_target("", hosts[other])
            scores[one, other] = (*_likelihood(*pairs[0]), has_one_target)
    links: list[Link] = []
    paired, subnets = set[str](), free_subnets(hosts)
    for names in sorted(scores, key=scores.__getitem__, reverse=True):
        if paired.isdisjoint(hosts[name]["machine"] for name in names):
            paired.update(hosts[name]["machine"] for name in names)
            links.append(_link(names, hosts, subnets))
    return links
