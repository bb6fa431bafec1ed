"""Decides which hosts a plan's points run on together, and refuses what cannot work."""

from collections.abc import Mapping, Sequence

from ...module_utils.base.problem import Problem
from ..hosts import inventory
from ..model.records import INITIATOR, INITIATORS, Pair, Plan, Point, hosts_at
from ..states.registry import fixtures_in
from ..tools.registry import needs_of
from .requirements import is_linked

WAYS_TO_PAIR = ("auto", "inventory", "all", "quick")


def checks_links(plan: Plan) -> bool:
    return all(point["traits"]["checks_links"] for point in plan["points"])


def _uses_a_device(point: Point) -> bool:
    """The user's consent to erase was given with each host's own end in mind."""
    needs = needs_of(point)
    return bool(needs.target_memory.pmem_bytes or needs.overwrites or fixtures_in(point["state"]))


def _groups(plan: Plan, pairs: list[Pair]) -> list[Pair]:
    counts = [point["parameters"].get(INITIATORS, 0) for point in plan["points"]]
    if 0 in counts:
        raise Problem("Some of these points are for one pair, and some for several initiators.", "Make two runs.")
    groups = inventory.in_groups(pairs)
    if group := next((one for one in groups if len(one["initiators"]) < max(counts)), None):
        raise Problem(
            f"The plan asks for {max(counts)} initiators at once, and {group['target']} has "
            f"{len(group['initiators'])}.",
            "Add initiators to the inventory, or ask for fewer.",
        )
    return groups


def pairs_for(
    plan: Plan, way: str, groups: Mapping[str, Sequence[str]], hostvars: inventory.Hostvars, hosts: list[str]
) -> list[Pair]:
    if not is_linked(plan):
        return inventory.lone_targets(groups, hosts)
    is_together = any(INITIATORS in point["parameters"] for point in plan["points"])
    if way == "inventory" or (way == "auto" and not checks_links(plan)):
        pairs = inventory.find_pairs(groups, hostvars, hosts)
        return _groups(plan, pairs) if is_together else pairs
    if is_together or any(map(_uses_a_device, plan["points"])):
        raise Problem(f"With testbed_pairs={way}, hosts change ends, which these suites cannot do.", "Leave it out.")
    return inventory.pairs_among(groups, hostvars, hosts, quick=way == "quick")


def require_forks(turns: list[list[Pair]], forks: int) -> None:
    """An initiator that had no worker would be waited for by the others for ever."""
    needed = max(sum(len(hosts_at(pair, INITIATOR)) for pair in turn if "initiators" in pair) for turn in turns)
    if forks < needed:
        raise Problem(
            f"{needed} initiators are to start together, and Ansible has {forks} forks.",
            f"Run with --forks={needed + 1}.",
        )
