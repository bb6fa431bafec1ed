"""Stages and steps: the order in which a plan is worked off.

A stage is one pass over the points of one host state, by the pairs whose turn it is. All hosts go
through the same stages. A step is one call to one host.
"""

from typing import Any

from .inventory import turns
from .planner import states_of
from .storage import FAILED, RunFolder

Stage = dict[str, Any]
Step = dict[str, Any]

VERBS = (("serve", "target"), ("run", "initiator"), ("collect", "target"))


def stages_of(folder: RunFolder, attempts: int) -> list[Stage]:
    place = {"folder": str(folder.path), "part": str(folder.part.relative_to(folder.path))}
    return [
        {**place, "state": state, "pairs": pairs, "attempt": attempt, "attempts": attempts}
        for state in states_of(folder.plan["points"])
        for pairs in turns(folder.manifest["pairs"])
        for attempt in range(1, attempts + 1)
    ]


def folder_of(stage: Stage) -> RunFolder:
    return RunFolder(stage["folder"], stage["part"])


def steps_of(stage: Stage, pair: dict[str, str]) -> list[Step]:
    """For each point of the stage that the pair still lacks."""
    folder = folder_of(stage)
    states = states_of(folder.plan["points"])
    still_to_come = states[states.index(stage["state"]) :]
    pending = [
        (number, point)
        for number, point in enumerate(folder.plan["points"], start=1)
        if point["state"] in still_to_come and folder.slot(pair["name"], point["id"]).result()["status"] == FAILED
    ]
    seconds_left = sum(point["estimated_seconds"] for _, point in pending)
    steps = []
    for done, (number, point) in enumerate(pending, start=1):
        seconds_left -= point["estimated_seconds"]
        if point["state"] == stage["state"]:
            progress = {"number": number, "points_left": len(pending) - done, "seconds_left": seconds_left}
            steps += [
                {"verb": verb, "host": pair[end], "pair": pair, "point": point["id"], **progress} for verb, end in VERBS
            ]
    return steps
