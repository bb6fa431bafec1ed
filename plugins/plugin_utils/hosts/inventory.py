"""Turns the inventory into pairs, and refuses one that cannot work."""

import ipaddress
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ...module_utils.base.problem import Problem
from ..inputs.variables import text
from ..model.records import (
    Pair,
)

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Hostvars = Mapping[str, Mapping[str, Any]]


def _address(host: str, variables: Mapping[str, Any]) -> Address:
    for name, example in (("testbed_interface", "ens1f0"), ("testbed_address", "192.0.2.1/24")):
        if not variables.get(name):
            raise Problem(f"{host} has no {name}.", f"Set it in the inventory, as in `{name}: {example}`.")
    try:
        return ipaddress.ip_interface(str(variables["testbed_address"])).ip
    except ValueError as error:
        raise Problem(
            f"{host} has the testbed_address {variables['testbed_address']!r}, which is not an IP address.",
            "Give the address on the test link, such as 192.0.2.1/24 or 2001:db8::1/64, and not a host name.",
        ) from error


def _target(initiator: str, variables: Mapping[str, Any], targets: Sequence[str]) -> str:
    target = variables.get("testbed_target") or (targets[0] if len(targets) == 1 else None)
    if target not in targets:
        fault = f"has the testbed_target {target!r}, which is not a target" if target else "has no testbed_target"
        raise Problem(f"{initiator} {fault}.", f"Set it to one of {', '.join(targets)}.")
    return str(target)


def find_pairs(groups: Mapping[str, Sequence[str]], hostvars: Hostvars, playing: Sequence[str]) -> list[Pair]:
    initiators, targets = groups.get("initiators", []), groups.get("targets", [])
    owners: dict[Address, str] = {}
    for host in playing:
        if host in initiators and host in targets:
            raise Problem(f"{host} is both an initiator and a target.", "Put it in one of the groups.")
        address = _address(host, hostvars[host])
        if owners.setdefault(address, host) != host:
            raise Problem(f"{owners[address]} and {host} share the address {address}.", "Change one testbed_address.")
    pairs: list[Pair] = []
    for initiator in (host for host in initiators if host in playing):
        target = _target(initiator, hostvars[initiator], targets)
        if target not in playing:
            raise Problem(f"{initiator} runs without its target {target}.", "Name both in --limit.")
        if _address(initiator, hostvars[initiator]).version != _address(target, hostvars[target]).version:
            raise Problem(f"Of {initiator} and {target}, one has IPv4 and one IPv6.", "Change one testbed_address.")
        pairs.append({"name": quote(f"{initiator}--{target}", safe=""), "initiator": initiator, "target": target})
    if not pairs:
        raise Problem(
            f"{', '.join(playing)} runs without an initiator.",
            "Put one in the group initiators, and name both ends of a pair in --limit.",
        )
    return pairs


def lone_targets(groups: Mapping[str, Sequence[str]], playing: Sequence[str]) -> list[Pair]:
    """Each is both ends of a pair."""
    targets = [host for host in groups.get("targets", []) if host in playing]
    if not targets:
        raise Problem("This plan runs on targets alone, and --limit leaves none.", "Name one.")
    return [{"name": quote(host, safe=""), "initiator": host, "target": host} for host in targets]


def peers_of(host: str, pairs: list[Pair]) -> list[str]:
    ends = [(pair["initiator"], pair["target"]) for pair in pairs]
    return [other for pair in ends if host in pair for other in pair if other != host]


def switches_of(hosts: Sequence[str], hostvars: Hostvars) -> dict[str, str]:
    return {host: name for host in hosts if (name := text(hostvars[host].get("testbed_switch")))}


def turns(pairs: list[Pair], switches: Mapping[str, str]) -> list[list[Pair]]:
    """Sets of pairs that can be measured at once. Pairs take turns that share a target, or a host's named switch."""

    def used(pair: Pair) -> set[tuple[str, str]]:
        ends = (pair["initiator"], pair["target"])
        return {("target", pair["target"]), *(("switch", switches[end]) for end in ends if end in switches)}

    found: list[list[Pair]] = []
    for pair in pairs:
        free = next((turn for turn in found if not any(used(pair) & used(other) for other in turn)), None)
        if free is None:
            found.append([pair])
        else:
            free.append(pair)
    return found
