"""The order in which a plan is worked off: in stages, each of which has the points of one repeat and host state.

The further repeats of sampled points follow those stages, as rounds.py chooses them.
"""

import random
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from typing import Any

from ..hosts.inventory import turns
from ..model.records import HostState, Pair, Point
from ..model.sampling import LEAST_REPEATS, PILOT_POINTS, is_sampled, pace_at
from ..plan.budget import ONCE_SECONDS, least_seconds
from ..plan.planner import count_switches, states_of
from ..plan.requirements import why_not_run
from ..results.folder import RunFolder
from ..states.base import SwitchedState
from ..states.registry import SWITCHED, fixtures_in
from ..states.variants import BOOT
from .schedule import NO_LIMITS, Limits, Scheduler
from .slots import Slot, StoredResults, units_of
from .tally import Tally


def _behind_reboots(folder: RunFolder) -> dict[SwitchedState, dict[str, Any]]:
    """Returns the states that some hosts switch with a reboot, each with those hosts and their present values."""
    hosts = folder.manifest["hosts"]
    found = {
        kind: {name: value for name, host in hosts.items() if (value := kind.value_behind_reboot(host)) is not None}
        for kind in SWITCHED.values()
    }
    return {kind: values for kind, values in found.items() if values}


def _groups(folder: RunFolder) -> list[list[HostState]]:
    """Returns the plan's host states, grouped by the values that take a reboot. Those that need none come first."""
    present = {kind.name: next(iter(values.values())) for kind, values in _behind_reboots(folder).items()}
    states = states_of(folder.plan["points"])
    if "tuning" in folder.manifest["settings"]:
        # Otherwise a drift would pass for the effect of what takes the reboot.
        return [states]
    states.sort(key=lambda state: [state.get(name) != value for name, value in present.items()])
    return [list(some) for _, some in groupby(states, lambda state: [state.get(name) for name in present])]


def _shuffled(folder: RunFolder, points: list[Point], repeat: int) -> list[Point]:
    """The first repeat keeps the plan's order, as Intel's method does, unless it is of sampled points."""
    units = units_of(points)
    if "seed" in folder.manifest and (repeat > 1 or all(map(is_sampled, points))):
        random.Random(f"{folder.manifest['seed']} {repeat}").shuffle(units)
    return [point for unit in units for point in unit]


def _cannot_run(folder: RunFolder, pair: Pair) -> set[str]:
    sampled = filter(is_sampled, folder.plan["points"])
    return {one["id"] for one in sampled if why_not_run(one, pair, folder.manifest["hosts"])}


def _pilot(folder: RunFolder, points: list[Point]) -> list[Slot]:
    """Returns the least repeats of the first few points. They show early how noisy the hosts are."""
    if len(points) < LEAST_REPEATS * PILOT_POINTS or not is_sampled(points[0]):
        return []
    aim, state = folder.plan["sampling"], points[0]["state"]
    if aim["repeats"] or fixtures_in(state) or BOOT in state:
        return []
    own = [one for one in points[:PILOT_POINTS] if is_sampled(one) and one["state"] == state and "chain" not in one]
    if aim["budget"]:
        # A budget need only have room for one repeat of each point, and any further one may be a probe.
        count = len(turns_of(folder, folder.manifest["pairs"]))
        further = (LEAST_REPEATS - 1) * sum(pace_at(one, 1)["seconds"] for one in own)
        if least_seconds(folder.plan, count) + count * further > aim["budget"]:
            return []
    return [Slot(one["id"], repeat) for repeat in range(1, LEAST_REPEATS + 1) for one in _shuffled(folder, own, repeat)]


def order_of(folder: RunFolder, pair: Pair) -> list[Slot]:
    """Returns the measurements that a pair has or is sure to get, in the order in which they are taken.

    A value that takes a reboot gets all of these before the next. Every other repeat takes the states backwards, so
    that drift favours none.
    """
    points, order, cannot_run = folder.plan["points"], [], _cannot_run(folder, pair)
    last = {point["id"]: folder.repeats_of(pair["name"], point)[-1] for point in points}
    # A run may have ended between points that are repeated together.
    for unit in units_of(one for one in points if is_sampled(one) and one["id"] not in cannot_run):
        last |= dict.fromkeys((one["id"] for one in unit), max(last[one["id"]] for one in unit))
    for states in _groups(folder):
        of_states = [[one for one in points if one["state"] == state] for state in states]
        for repeat in range(1, max(last[one["id"]] for own in of_states for one in own) + 1):
            for own in of_states if repeat % 2 else of_states[::-1]:
                order += [
                    Slot(one["id"], repeat) for one in _shuffled(folder, own, repeat) if repeat <= last[one["id"]]
                ]
    runnable = [folder.points[slot.point] for slot in order if slot.repeat == 1 and slot.point not in cannot_run]
    return list(dict.fromkeys(_pilot(folder, runnable) + order))


def tally_for(folder: RunFolder, pair: Pair) -> Tally:
    plan, manifest = folder.plan, folder.manifest
    main = frozenset(name for name, meaning in folder.meanings.items() if meaning.main)
    # The hosts stay as the last stage has left them, and end as they were found. So this takes no further reboot.
    tally = Tally(plan["sampling"], main, manifest["seed"], _groups(folder)[::-1])
    tally.closed = _cannot_run(folder, pair)
    if budget := plan["sampling"]["budget"]:
        began = datetime.fromisoformat(manifest["started"][-1]).timestamp()
        tally.deadline = began + budget - manifest.get("seconds_spent", 0) - ONCE_SECONDS
        tally.turns = len(turns_of(folder, manifest["pairs"]))
    return tally


def scheduler_for(folder: RunFolder, pair: Pair, limits: Limits = NO_LIMITS) -> Scheduler:
    """Returns a scheduler that goes on from the results in the folder."""
    scheduler = Scheduler(folder.points, StoredResults(folder, pair["name"]), limits)
    scheduler.start(order_of(folder, pair), tally_for(folder, pair) if "sampling" in folder.plan else None)
    return scheduler


def pending(folder: RunFolder, pair: Pair) -> list[Slot]:
    """Of the sampled points' further repeats, only the next round is known."""
    return list(scheduler_for(folder, pair).progress.left)


def reboot_notices(folder: RunFolder) -> Iterator[str]:
    """Yields a sentence for each host that the points still to be measured will reboot to switch a state."""
    states = [state for group in _groups(folder) for state in group]
    for kind, values in _behind_reboots(folder).items():
        for host, found in values.items():
            pairs = [pair for pair in folder.manifest["pairs"] if any(pair[end] == host for end in kind.ends)]
            needed = [folder.points[slot.point] for pair in pairs for slot in pending(folder, pair)]
            sampled = states_of(list(filter(is_sampled, folder.plan["points"]))) if needed else []
            way = [
                *(one for one in states if one in states_of(needed)),
                *(one for one in states[::-1] if one in sampled),
            ]
            if "tuning" in folder.manifest["settings"]:
                way = [point["state"] for point in needed]
            if count := count_switches(kind, found, way):
                yield kind.reboot_notice(host, count)


def turns_of(folder: RunFolder, pairs: list[Pair]) -> list[list[Pair]]:
    return turns(pairs, folder.manifest["settings"]["switches"])


def seconds_for(in_turns: Iterable[Iterable[Scheduler]]) -> float:
    """Takes the scheduler of each pair of each turn. A turn takes as long as its slowest pair."""
    return sum(max((scheduler.seconds_left() for scheduler in turn), default=0) for turn in in_turns)


def seconds_left(run: RunFolder, pairs: list[Pair]) -> float:
    return seconds_for((scheduler_for(run, pair) for pair in turn) for turn in turns_of(run, pairs))


def left_out(folder: RunFolder, taking_part: list[Pair]) -> dict[str, str]:
    """Says of each other pair that its sampled points need more repeats, if they do. No result shows that."""
    others = folder.pairs.keys() - {pair["name"] for pair in taking_part} if "sampling" in folder.plan else set()
    cause = "It was left out of the last start, and needs more repeats."
    return {name: cause for name, pair in folder.pairs.items() if name in others and pending(folder, pair)}
