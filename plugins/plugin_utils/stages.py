"""Stages and steps: the order in which a plan is worked off.

A stage is one pass over the points of one repeat and host state, by the pairs whose turn it is. All hosts go
through the same stages. A stage takes rounds until no point is left to try. A step is one call to one host.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from .course import Course
from .inventory import Pair, turns
from .planner import in_order, states_of, switches
from .requirements import layout_of
from .series import Point, State, expected_seconds
from .storage import FAILED, RunFolder
from .tool import INITIATOR, TARGET
from .variants import BOOT, VARIANT

Stage = dict[str, Any]
Step = dict[str, Any]

WITH_SERVER = (("serve", TARGET), ("run", INITIATOR), ("collect", TARGET))


class Lacking(NamedTuple):
    number: int
    point: Point
    repeat: int


def _in_the_bios(folder: RunFolder) -> dict[str, str]:
    """The targets that a switch of DDIO reboots, with the state that each is in."""
    found = {name: host.get("ddio") for name, host in folder.manifest["hosts"].items()}
    return {name: ddio["state"] for name, ddio in found.items() if ddio and ddio["source"] == "bios"}


def _states(folder: RunFolder) -> list[State]:
    states = states_of(folder.plan["points"])
    return next((in_order(states, first) for first in _in_the_bios(folder).values()), states)


def _passes(folder: RunFolder) -> list[tuple[int, State]]:
    """Each repeat with each state. Every other repeat takes the states backwards, so that drift favours none."""
    states = _states(folder)
    # In the BIOS a switch of DDIO costs a reboot, so each of its states gets all its repeats.
    groups = [list(some) for _, some in groupby(states, itemgetter("ddio"))] if _in_the_bios(folder) else [states]
    return [
        (repeat, state)
        for some in groups
        for repeat in folder.repeats
        for state in (some if repeat % 2 else some[::-1])
    ]


def _pending(folder: RunFolder, pair: dict[str, str]) -> list[Lacking]:
    """In the order in which they are taken, and numbered so."""
    points = folder.plan["points"]
    order = [(point, repeat) for repeat, state in _passes(folder) for point in points if point["state"] == state]
    return [
        Lacking(number, point, repeat)
        for number, (point, repeat) in enumerate(order, start=1)
        if folder.slot(pair["name"], point["id"], repeat).result()["status"] == FAILED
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


def _role_of(state: State) -> str:
    """That which sets it up, apart from DDIO and the variant."""
    return next((name for name in state if name not in ("ddio", VARIANT, BOOT)), "")


def stages_of(folder: RunFolder, pairs: list[Pair], limits: dict[str, Any]) -> list[Stage]:
    """Those in which a point is lacking. `limits` has `attempts`, `give_up_after` and `stop_by`."""
    common = {"folder": str(folder.path), "part": str(folder.part.relative_to(folder.path)), **limits}
    lacking = {pair["name"]: [(one.repeat, one.point["state"]) for one in _pending(folder, pair)] for pair in pairs}
    return [
        {**common, "repeat": repeat, "state": state, "role": _role_of(state), "pairs": busy}
        for repeat, state in _passes(folder)
        for turn in turns_of(folder, pairs)
        if (busy := [pair for pair in turn if (repeat, state) in lacking[pair["name"]]])
    ]


def folder_of(stage: Stage) -> RunFolder:
    return RunFolder(stage["folder"], stage["part"])


def seconds_left(run: RunFolder, pairs: list[Pair]) -> float:
    """Each turn takes as long as its slowest pair."""
    return sum(
        max(sum(expected_seconds(one.point) for one in _pending(run, pair)) for pair in turn)
        for turn in turns_of(run, pairs)
    )


def _due(folder: RunFolder, stage: Stage, pair: Pair) -> Iterator[Lacking]:
    """A point that is out of attempts holds up the rest of its chain."""
    course, held_up = Course(folder, pair["name"]), set()
    for one in _pending(folder, pair):
        chain = (one.point.get("chain", one.point)["id"], one.repeat)
        if course.failures(one.point["id"], one.repeat) >= stage["attempts"]:
            held_up.add(chain)
        if chain not in held_up:
            yield one


def steps_of(folder: RunFolder, stage: Stage, pair: Pair) -> list[list[Step]]:
    """For each point of the stage that the pair still lacks, and may try again."""
    due, this_pass = list(_due(folder, stage, pair)), (stage["repeat"], stage["state"])
    left, count = sum(expected_seconds(one.point) for one in due), sum(bool(expected_seconds(one.point)) for one in due)
    points = []
    for number, point, repeat in due:
        left, count = left - expected_seconds(point), count - bool(expected_seconds(point))
        if (repeat, point["state"]) == this_pass:
            layout = layout_of(point)
            verbs = WITH_SERVER if layout.has_server else (("alone", layout.client),)
            steps: list[Step] = [{"verb": verb, "host": pair[end], "point": point["id"]} for verb, end in verbs]
            steps[-1] |= {"number": number, "points_left": count, "seconds_left": left}
            points.append(steps)
    return points
