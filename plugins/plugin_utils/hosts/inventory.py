"""Turns the inventory into pairs, and refuses one that cannot work."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ...module_utils.base.problem import Problem
from ..inputs.variables import count, text
from ..model.records import INITIATOR, Pair, hosts_at, hosts_of
from .rails import Address, addresses_of

Hostvars = Mapping[str, Mapping[str, Any]]
CHANGE_ONE = "Change one testbed_address, or one address in testbed_rails."


def _target(initiator: str, variables: Mapping[str, Any], targets: Sequence[str]) -> str:
    target = variables.get("testbed_target") or (targets[0] if len(targets) == 1 else None)
    if target not in targets:
        fault = f"has the testbed_target {target!r}, which is not a target" if target else "has no testbed_target"
        raise Problem(f"{initiator} {fault}.", f"Set it to one of {', '.join(targets)}.")
    return str(target)


def _require_sound(groups: Mapping[str, Sequence[str]], hostvars: Hostvars, playing: Sequence[str]) -> None:
    initiators, targets = groups.get("initiators", []), groups.get("targets", [])
    owners: dict[Address, str] = {}
    for host in playing:
        if host in initiators and host in targets:
            raise Problem(f"{host} is both an initiator and a target.", "Put it in one of the groups.")
        for address in addresses_of(host, hostvars[host]).values():
            if address in owners:
                sharers = f"Two rails of {host}" if owners[address] == host else f"{owners[address]} and {host}"
                raise Problem(f"{sharers} share the address {address}.", CHANGE_ONE)
            owners[address] = host


def find_pairs(groups: Mapping[str, Sequence[str]], hostvars: Hostvars, playing: Sequence[str]) -> list[Pair]:
    _require_sound(groups, hostvars, playing)
    initiators, targets = groups.get("initiators", []), groups.get("targets", [])
    pairs: list[Pair] = []
    for initiator in (host for host in initiators if host in playing):
        target = _target(initiator, hostvars[initiator], targets)
        if target not in playing:
            raise Problem(f"{initiator} runs without its target {target}.", "Name both in --limit.")
        _require_one_version([initiator, target], hostvars)
        pairs.append(_pair(initiator, target))
    if not pairs:
        raise Problem(
            f"{', '.join(playing)} runs without an initiator.",
            "Put one in the group initiators, and name both ends of a pair in --limit.",
        )
    return pairs


def _require_one_version(hosts: Sequence[str], hostvars: Hostvars) -> None:
    """They may be in different subnets. Provisioning checks on each host that its routes lead over the test link."""
    by_rail: dict[int, dict[int, str]] = {}
    for host in hosts:
        for rail, address in addresses_of(host, hostvars[host]).items():
            by_rail.setdefault(rail, {})[address.version] = host
    for versions in by_rail.values():
        if len(versions) > 1:
            raise Problem(f"Of {' and '.join(versions.values())}, one has IPv4 and one IPv6.", CHANGE_ONE)


def _pair(initiator: str, target: str) -> Pair:
    return {"name": quote(f"{initiator}--{target}", safe=""), "initiator": initiator, "target": target}


def _round_robin(count: int) -> Iterator[tuple[int, int]]:
    """A round-robin tournament: one host stays, and the others rotate. With an odd count, one rests in each turn."""
    turning = count - 1 + count % 2
    for turn in range(turning):
        if turning < count:
            yield turn, turning
        for step in range(1, turning // 2 + 1):
            yield (turn + step) % turning, (turn - step) % turning


def _ring(count: int) -> list[tuple[int, int]]:
    """Each host with its two neighbours, which is enough to tell a bad host from a bad link."""
    return [(one, (one + 1) % count) for start in (0, 1) for one in range(start, count, 2)]


def pairs_among(
    groups: Mapping[str, Sequence[str]], hostvars: Hostvars, playing: Sequence[str], quick: bool
) -> list[Pair]:
    """Pairs the hosts whatever their groups, in an order in which `turns` finds the fewest."""
    hosts = sorted(playing, key=lambda host: host in groups.get("targets", []))
    if len(hosts) < 2:
        raise Problem(
            f"{hosts[0]} has no host to be paired with.", "Name at least two, in the inventory and in --limit."
        )
    _require_sound(groups, hostvars, hosts)
    _require_one_version(hosts, hostvars)
    places = dict.fromkeys((min(one), max(one)) for one in (_ring if quick else _round_robin)(len(hosts)))
    return [_pair(hosts[first], hosts[second]) for first, second in places]


def in_groups(pairs: list[Pair]) -> list[Pair]:
    """Joins the pairs of each target."""
    found: dict[str, Pair] = {}
    for pair in pairs:
        group: Pair = {**pair, "name": _pair("all", pair["target"])["name"], "initiators": []}
        found.setdefault(pair["target"], group)["initiators"].append(pair["initiator"])
    return list(found.values())


def fewest_initiators(groups: Mapping[str, Sequence[str]], hostvars: Hostvars, playing: Sequence[str]) -> int:
    """Returns the fewest initiators that any target in use has. `find_pairs` says what is wrong with an inventory."""
    initiators = (host for host in groups.get("initiators", []) if host in playing)
    only = groups["targets"][0] if len(groups["targets"]) == 1 else None
    return min(Counter(str(hostvars[host].get("testbed_target") or only) for host in initiators).values(), default=1)


def lone_targets(groups: Mapping[str, Sequence[str]], playing: Sequence[str]) -> list[Pair]:
    """Returns a pair for each target, of which it is both ends."""
    targets = [host for host in groups.get("targets", []) if host in playing]
    if not targets:
        raise Problem("This plan runs on targets alone, and --limit leaves none.", "Name one.")
    return [{"name": quote(host, safe=""), "initiator": host, "target": host} for host in targets]


def peers_of(hosts: Sequence[str], pairs: list[Pair]) -> dict[str, list[str]]:
    peers: dict[str, list[str]] = {host: [] for host in hosts}
    for pair in pairs:
        for initiator in (one for one in hosts_at(pair, INITIATOR) if one != pair["target"]):
            peers[initiator].append(pair["target"])
            peers[pair["target"]].append(initiator)
    return peers


def switches_of(hosts: Sequence[str], hostvars: Hostvars) -> dict[str, str]:
    return {host: name for host in hosts if (name := text(hostvars[host].get("testbed_switch")))}


def turns(pairs: list[Pair], switches: Mapping[str, str]) -> list[list[Pair]]:
    """Sets of pairs that can be measured at once. Pairs take turns that share a host, or a host's named switch."""
    found: list[tuple[list[Pair], set[tuple[str, str]]]] = []
    for pair in pairs:
        hosts = hosts_of(pair)
        used = {
            *(("host", host) for host in hosts),
            *(("switch", switches[host]) for host in hosts if host in switches),
        }
        free = next((turn for turn in found if used.isdisjoint(turn[1])), None)
        if free is None:
            found.append(([pair], used))
        else:
            free[0].append(pair)
            free[1].update(used)
    return [turn for turn, _ in found]


def link_speeds(hosts: Sequence[str], hostvars: Hostvars) -> dict[str, int]:
    given = {host: hostvars[host].get("testbed_link_mbps") for host in hosts}
    return {host: count(speed, f"{host}'s testbed_link_mbps") for host, speed in given.items() if text(speed)}
