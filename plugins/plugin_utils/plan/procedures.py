"""SNIA's test procedures. Each turns one x of a sweep into several points, which are measured in their order."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.phases import FILL, FINAL, GRID, LOADS, MAX, MID, MIN, PRECONDITION, ROUNDS
from ..model.profiles import Profile, point_seconds
from ..model.records import Parameters
from ..model.suite import ProcedureRules, Sweep

TIMES = ("sample", "between_samples", "before_grid", "before_histogram", "histogram")
ABRIDGED: dict[str, Any] = {
    **{"window": 2, "most_rounds": 2, "grid": (2, 1), "sample": 0.2, "histogram": 0.5},
    **dict.fromkeys(("between_samples", "before_grid", "before_histogram"), 0),
}


class Step(NamedTuple):
    phase: str
    x_name: str
    x: int | str
    changes: Parameters


def rules_of(sweep: Sweep, profile: Profile) -> ProcedureRules:
    given = sweep["procedure"]
    times: dict[str, Any] = {name: point_seconds(given[name], name) for name in TIMES if name in given}
    if profile.abridged:
        return ProcedureRules(name=given["name"], fill=given["name"] == "dirth", **ABRIDGED)
    return ProcedureRules(**given | times)


def _rounds(rules: ProcedureRules, phase: str, changes: Parameters) -> Iterator[Step]:
    for number in range(1, max(rules.most_rounds, rules.window) + 1):
        yield Step(phase, "round", number, {"ramp": 0, "runtime": rules.sample, **changes})


def _dirth(rules: ProcedureRules) -> Iterator[Step]:
    heaviest = dict.fromkeys(("threads", "iodepth"), max(rules.grid))
    grid = dict.fromkeys(("grid_threads", "grid_depths"), sorted(set(rules.grid), reverse=True))
    yield from _rounds(rules, PRECONDITION, {**heaviest, "only_writes": True, "prewrite": rules.between_samples})
    yield from _rounds(rules, GRID, {**heaviest, **grid, "prewrite": rules.before_grid})
    for load in (MIN, MID, MAX):
        yield Step(LOADS, "load", load, {"ramp": 0, "prewrite": rules.before_histogram, "runtime": rules.histogram})


def steps_of(rules: ProcedureRules) -> Iterator[Step]:
    """The last one's numbers stand for the x."""
    if rules.fill:
        yield Step(FILL, "pass", 1, {"fill": True})
    if rules.name == "dirth":
        yield from _dirth(rules)
    elif rules.name == "steady":
        # As a ramp, the time between the samples has the stream's own direction.
        yield from _rounds(rules, ROUNDS, {"ramp": rules.between_samples})
        yield Step(FINAL, "pass", 1, {"ramp": 0, "runtime": rules.histogram})
    else:
        yield Step(FINAL, "pass", 1, {})


def decides(sweep: Sweep, name: str, profile: Profile) -> bool:
    """Whether a sweep's procedure sets a parameter, whatever the suite or the user gave."""
    return "procedure" in sweep and any(name in step.changes for step in steps_of(rules_of(sweep, profile)))
