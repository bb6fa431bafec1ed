"""The order in which a plan is worked off: in stages, each of which has the points of one repeat and host state."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from ..hosts.inventory import turns
from ..model.records import HostState, Pair, Point
from ..plan.planner import count_switches, states_of
from ..plan.points import expected_seconds
from ..results.folder import RunFolder, is_due
from ..states.base import SwitchedState
from ..states.registry import SWITCHED
from .slots import Slot


def _behind_reboots(folder: RunFolder) -> dict[SwitchedState, dict[str, Any]]:
    """Returns the states that some hosts switch with a reboot, each with those hosts and their present values."""
    hosts = folder.manifest["hosts"]
    found = {
        kind: {name: value for name, host in hosts.items() if (value := kind.value_behind_reboot(host)) is not None}
        for kind in SWITCHED.values()
    }
    return {kind: values for kind, values in found.items() if values}


def _states(folder: RunFolder) -> list[HostState]:
    """Returns the plan's host states. Those that can be reached without a reboot come first."""
    present = {kind.name: next(iter(values.values())) for kind, values in _behind_reboots(folder).items()}
    states = states_of(folder.plan["points"])
    return sorted(states, key=lambda state: [state.get(name) != value for name, value in present.items()])


def stages_of(folder: RunFolder) -> list[tuple[int, HostState]]:
    """Pairs each repeat with each state. Every other repeat takes the states backwards, so drift favours none."""
    costly = _behind_reboots(folder)
    # A value that takes a reboot gets all its repeats before the next.
    by_boot = groupby(_states(folder), lambda state: [state.get(kind.name) for kind in costly])
    groups = [list(some) for _, some in by_boot]
    return [
        (repeat, state)
        for some in groups
        for repeat in folder.repeats
        for state in (some if repeat % 2 else some[::-1])
    ]


def order_of(folder: RunFolder) -> list[Slot]:
    """Returns all measurements of a pair, in the order in which they are taken."""
    points = folder.plan["points"]
    return [Slot(one["id"], repeat) for repeat, state in stages_of(folder) for one in points if one["state"] == state]


def pending(folder: RunFolder, pair: Pair) -> list[Slot]:
    return [slot for slot in order_of(folder) if is_due(folder.point_folder(pair["name"], *slot).result())]


def reboot_notices(folder: RunFolder) -> Iterator[str]:
    """Yields a sentence for each host that the points still to be measured will reboot to switch a state."""
    for kind, values in _behind_reboots(folder).items():
        for host, found in values.items():
            pairs = [pair for pair in folder.manifest["pairs"] if any(pair[end] == host for end in kind.ends)]
            needed = [folder.points[slot.point]["state"] for pair in pairs for slot in pending(folder, pair)]
            if count := count_switches(kind, found, [state for state in _states(folder) if state in needed]):
                yield kind.reboot_notice(host, count)


def turns_of(folder: RunFolder, pairs: list[Pair]) -> list[list[Pair]]:
    return turns(pairs, folder.manifest["settings"]["switches"])


def seconds_for(points: Mapping[str, Point], in_turns: Iterable[Iterable[Iterable[Slot]]]) -> float:
    """Takes what each pair of each turn has to measure. A turn takes as long as its slowest pair."""
    return sum(
        max((sum(expected_seconds(points[slot.point]) for slot in slots) for slots in turn), default=0)
        for turn in in_turns
    )


def seconds_left(run: RunFolder, pairs: list[Pair]) -> float:
    return seconds_for(run.points, ([pending(run, pair) for pair in turn] for turn in turns_of(run, pairs)))
