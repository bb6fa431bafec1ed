"""Guesses which hosts are cabled to each other, and chooses their ends and addresses. No I/O."""

import ipaddress
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import MIB
from .listing import link_layer
from .port_pairs import PortPair, likelihood, port_pairs, rails_between, shared_addresses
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
    # The two ends of each rail. Those above are the first's.
    rails: list[tuple[End, End]]

    @property
    def has_rdma(self) -> bool:
        return bool(self.initiator.port["rdma"] and self.target.port["rdma"])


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


def _addresses(pair: PortPair, subnets: Iterator[ipaddress.IPv4Network], needs_ip: bool) -> tuple[str, str]:
    """InfiniBand can do without."""
    one, other = pair
    if one["addresses"] and other["addresses"]:
        return shared_addresses(one, other) or (one["addresses"][0], other["addresses"][0])
    if link_layer(one) == "InfiniBand" and not needs_ip:
        return "", ""
    subnet = next(subnets)
    return f"{subnet[1]}/24", f"{subnet[2]}/24"


def _link(names: tuple[str, str], hosts: dict[str, Survey], subnets: Iterator[ipaddress.IPv4Network]) -> Link:
    first, second = names
    if _as_target(first, hosts[first]) > _as_target(second, hosts[second]):
        first, second = second, first
    best, *rest = port_pairs(hosts[first], hosts[second])
    pairs, rails = rails_between(hosts[first], hosts[second], best), []
    rivals = [pair for pair in rest if likelihood(*pair)[:2] == likelihood(*best)[:2] and not pairs[1:]]
    for pair in pairs:
        # The suites for PMem run fio on the first rail, and fio connects by IP.
        needs_ip = not pairs[1:] or (pair is pairs[0] and bool(usable_region(hosts[second], None)))
        addresses, ends = _addresses(pair, subnets, needs_ip), []
        for at, name in enumerate((first, second)):
            others = {one[at]["interface"]: one[at] for one in rivals if one[at] is not best[at]}
            ends.append(End(name, pair[at], addresses[at], list(others.values())))
        rails.append((ends[0], ends[1]))
    return Link(*rails[0], rails)


def likely_links(hosts: dict[str, Survey]) -> list[Link]:
    """Each host is in one link at most. The pairs with the best evidence are formed first."""
    scores = {}
    for one, other in combinations(hosts, 2):
        pairs = port_pairs(hosts[one], hosts[other])
        if pairs and hosts[one]["machine"] != hosts[other]["machine"]:
            # Two hosts with PMem are each better off as the target of one without.
            has_one_target = _as_target("", hosts[one]) != _as_target("", hosts[other])
            scores[one, other] = (*likelihood(*pairs[0]), has_one_target)
    links: list[Link] = []
    paired, subnets = set[str](), free_subnets(hosts)
    for names in sorted(scores, key=scores.__getitem__, reverse=True):
        if paired.isdisjoint(hosts[name]["machine"] for name in names):
            paired.update(hosts[name]["machine"] for name in names)
            links.append(_link(names, hosts, subnets))
    return links
