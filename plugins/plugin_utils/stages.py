"""Stages and steps: the order in which a plan is worked off.

A stage is one pass over the points of one host state, by the pairs whose turn it is. All hosts go
through the same stages. A step is one call to one host.
"""

from typing import Any

from .inventory import turns
from .planner import Point, in_order, states_of, switches
from .storage import FAILED, RunFolder

Stage = dict[str, Any]
Step = dict[str, Any]

VERBS = (("serve", "target"), ("run", "initiator"), ("collect", "target"))


def _in_the_bios(folder: RunFolder) -> dict[str, str]:
    """The targets that a switch of DDIO reboots, with the state that each is in."""
    found = {name: host.get("ddio") for name, host in folder.manifest["hosts"].items()}
    return {name: ddio["state"] for name, ddio in found.items() if ddio and ddio["source"] == "bios"}


def _states(folder: RunFolder) -> list[dict[str, str]]:
    states = states_of(folder.plan["points"])
    return next((in_order(states, first) for first in _in_the_bios(folder).values()), states)


def _pending(folder: RunFolder, pair: dict[str, str]) -> list[tuple[int, Point]]:
    numbered = enumerate(folder.plan["points"], start=1)
    return [(n, point) for n, point in numbered if folder.slot(pair["name"], point["id"]).result()["status"] == FAILED]


def reboots_of(folder: RunFolder) -> dict[str, int]:
    counts = {}
    for target, found in _in_the_bios(folder).items():
        pairs = [pair for pair in folder.manifest["pairs"] if pair["target"] == target]
        needed = [point["state"] for pair in pairs for _, point in _pending(folder, pair)]
        counts[target] = switches(found, [state for state in _states(folder) if state in needed])
    return {target: count for target, count in counts.items() if count}


def stages_of(folder: RunFolder, attempts: int) -> list[Stage]:
    states = _states(folder)
    place = {"folder": str(folder.path), "part": str(folder.part.relative_to(folder.path)), "states": states}
    return [
        {**place, "state": state, "pairs": pairs, "attempt": attempt, "attempts": attempts}
        for state in states
        for pairs in turns(folder.manifest["pairs"])
        for attempt in range(1, attempts + 1)
    ]


def folder_of(stage: Stage) -> RunFolder:
    return RunFolder(stage["folder"], stage["part"])


def seconds_left(stage: Stage) -> float:
    """Of the whole run. Each turn takes as long as its slowest pair."""
    run = RunFolder(stage["folder"])
    return sum(
        max(sum(point["estimated_seconds"] for _, point in _pending(run, pair)) for pair in pairs)
        for pairs in turns(run.manifest["pairs"])
    )


def steps_of(stage: Stage, pair: dict[str, str]) -> list[Step]:
    """For each point of the stage that the pair still lacks."""
    still_to_come = stage["states"][stage["states"].index(stage["state"]) :]
    lacking = _pending(folder_of(stage), pair)
    pending = [(number, point) for state in still_to_come for number, point in lacking if point["state"] == state]
    left = sum(point["estimated_seconds"] for _, point in pending)
    steps = []
    for done, (number, point) in enumerate(pending, start=1):
        left -= point["estimated_seconds"]
        if point["state"] == stage["state"]:
            progress = {"number": number, "points_left": len(pending) - done, "seconds_left": left}
            steps += [
                {"verb": verb, "host": pair[end], "pair": pair, "point": point["id"], **progress} for verb, end in VERBS
            ]
    return steps
