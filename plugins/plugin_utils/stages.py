"""Stages and steps: the order in which a plan is worked off.

A stage is one pass over the points of one repeat and host state, by the pairs whose turn it is. All hosts go
through the same stages. A stage takes rounds until no point is left to try. A step is one call to one host.
"""

from typing import Any, NamedTuple

from .course import Course
from .inventory import Pair, turns
from .planner import in_order, states_of, switches
from .series import Point
from .storage import FAILED, RunFolder
from .tool import find_tool

Stage = dict[str, Any]
Step = dict[str, Any]

WITH_SERVER = (("serve", "target"), ("run", "initiator"), ("collect", "target"))
ALONE = (("alone", "initiator"),)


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


def turns_of(folder: RunFolder, pairs: list[Pair]) -> list[list[Pair]]:
    return turns(pairs, folder.manifest["settings"]["switches"])


def stages_of(folder: RunFolder, pairs: list[Pair], limits: dict[str, Any]) -> list[Stage]:
    """Those in which a point is lacking. `limits` has `attempts`, `give_up_after` and `stop_by`."""
    common = {"folder": str(folder.path), "part": str(folder.part.relative_to(folder.path)), **limits}
    lacking = {
        pair["name"]: {(one.repeat, one.point["state"]["ddio"]) for one in _pending(folder, pair)} for pair in pairs
    }
    return [
        {**common, "repeat": repeat, "state": state, "pairs": busy}
        for repeat, state in _passes(folder)
        for turn in turns_of(folder, pairs)
        if (busy := [pair for pair in turn if (repeat, state["ddio"]) in lacking[pair["name"]]])
    ]


def folder_of(stage: Stage) -> RunFolder:
    return RunFolder(stage["folder"], stage["part"])


def seconds_left(run: RunFolder, pairs: list[Pair]) -> float:
    """Each turn takes as long as its slowest pair."""
    return sum(
        max(sum(one.point["estimated_seconds"] for one in _pending(run, pair)) for pair in turn)
        for turn in turns_of(run, pairs)
    )


def steps_of(folder: RunFolder, stage: Stage, pair: Pair) -> list[list[Step]]:
    """For each point of the stage that the pair still lacks, and may try again."""
    course, this_pass = Course(folder, pair["name"]), (stage["repeat"], stage["state"])
    due = [one for one in _pending(folder, pair) if course.failures(one.point["id"], one.repeat) < stage["attempts"]]
    left = sum(one.point["estimated_seconds"] for one in due)
    points = []
    for done, (number, point, repeat) in enumerate(due, start=1):
        left -= point["estimated_seconds"]
        if (repeat, point["state"]) == this_pass:
            verbs = WITH_SERVER if find_tool(point["tool"]).has_server else ALONE
            steps: list[Step] = [{"verb": verb, "host": pair[end], "point": point["id"]} for verb, end in verbs]
            steps[-1] |= {"number": number, "points_left": len(due) - done, "seconds_left": left}
            points.append(steps)
    return points
