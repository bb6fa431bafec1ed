"""Stages and steps: the order in which a plan is worked off.

A stage is one pass over the points of one repeat and host state, by the pairs whose turn it is. All hosts go
through the same stages. A step is one call to one host.
"""

from itertools import dropwhile
from typing import Any, NamedTuple

from .inventory import turns
from .planner import Point, in_order, states_of, switches
from .storage import FAILED, RunFolder

Stage = dict[str, Any]
Step = dict[str, Any]

VERBS = (("serve", "target"), ("run", "initiator"), ("collect", "target"))


class Lacking(NamedTuple):
    number: int
    point: Point
    repeat: int


def _in_the_bios(folder: RunFolder) -> dict[str, str]:
    """The targets that a switch of DDIO reboots, with the state that each is in."""
    found = {name: host.get("ddio") for name, host in folder.manifest["hosts"].items()}
    return {name: ddio["state"] for name, ddio in found.items() if ddio and ddio["source"] == "bios"}


def _states(folder: RunFolder) -> list[dict[str, str]]:
    states = states_of(folder.plan["points"])
    return next((in_order(states, first) for first in _in_the_bios(folder).values()), states)


def _passes(folder: RunFolder) -> list[tuple[int, dict[str, str]]]:
    """Each repeat with each state. Every other repeat takes the states backwards, so that drift favours none."""
    states = _states(folder)
    if _in_the_bios(folder):
        # There a switch costs a reboot.
        return [(repeat, state) for state in states for repeat in folder.repeats]
    return [(repeat, state) for repeat in folder.repeats for state in (states if repeat % 2 else states[::-1])]


def _pending(folder: RunFolder, pair: dict[str, str]) -> list[Lacking]:
    """In the order in which they are taken."""
    points = folder.plan["points"]
    return [
        Lacking((repeat - 1) * len(points) + place, point, repeat)
        for repeat, state in _passes(folder)
        for place, point in enumerate(points, start=1)
        if point["state"] == state and folder.slot(pair["name"], point["id"], repeat).result()["status"] == FAILED
    ]


def reboots_of(folder: RunFolder) -> dict[str, int]:
    counts = {}
    for target, found in _in_the_bios(folder).items():
        pairs = [pair for pair in folder.manifest["pairs"] if pair["target"] == target]
        needed = [one.point["state"] for pair in pairs for one in _pending(folder, pair)]
        counts[target] = switches(found, [state for state in _states(folder) if state in needed])
    return {target: count for target, count in counts.items() if count}


def stages_of(folder: RunFolder, attempts: int) -> list[Stage]:
    place = {"folder": str(folder.path), "part": str(folder.part.relative_to(folder.path))}
    return [
        {**place, "repeat": repeat, "state": state, "pairs": pairs, "attempt": attempt, "attempts": attempts}
        for repeat, state in _passes(folder)
        for pairs in turns(folder.manifest["pairs"])
        for attempt in range(1, attempts + 1)
    ]


def folder_of(stage: Stage) -> RunFolder:
    return RunFolder(stage["folder"], stage["part"])


def seconds_left(stage: Stage) -> float:
    """Of the whole run. Each turn takes as long as its slowest pair."""
    run = RunFolder(stage["folder"])
    return sum(
        max(sum(one.point["estimated_seconds"] for one in _pending(run, pair)) for pair in pairs)
        for pairs in turns(run.manifest["pairs"])
    )


def steps_of(stage: Stage, pair: dict[str, str]) -> list[Step]:
    """For each point of the stage that the pair still lacks."""
    folder, this_pass = folder_of(stage), (stage["repeat"], stage["state"])
    pending = list(dropwhile(lambda one: (one.repeat, one.point["state"]) != this_pass, _pending(folder, pair)))
    left = sum(one.point["estimated_seconds"] for one in pending)
    steps = []
    for done, (number, point, repeat) in enumerate(pending, start=1):
        left -= point["estimated_seconds"]
        if (repeat, point["state"]) == this_pass:
            progress = {"number": number, "points_left": len(pending) - done, "seconds_left": left}
            steps += [
                {"verb": verb, "host": pair[end], "pair": pair, "point": point["id"], **progress} for verb, end in VERBS
            ]
    return steps
