"""SNIA's test flows. Each turns one x of a sweep into a chain of points, which are measured in their order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from .profiles import Profile, point_seconds
from .tool import Parameters

FILL, PRECONDITION, GRID, LOADS, ROUNDS, FINAL = "fill", "precondition", "grid", "loads", "rounds", "final"
MIN, MID, MAX = "min", "mid", "max"


@dataclass(frozen=True)
class Rules:
    """A suite may set each. Times are in seconds."""

    name: str
    window: int = 5
    most_rounds: int = 25
    # The thread counts, and the queue depths.
    grid: tuple[int, ...] = (32, 16, 8, 6, 4, 2, 1)
    sample: float = 60
    between_samples: float = 29 * 60
    before_grid: float = 5 * 60
    before_histogram: float = 60 * 60
    histogram: float = 10 * 60
    most_response_ms: float = 5
    fill: bool = True


TIMES = ("sample", "between_samples", "before_grid", "before_histogram", "histogram")
ABRIDGED = {
    **{"window": 2, "most_rounds": 2, "grid": (2, 1), "sample": 0.2, "histogram": 0.5},
    **dict.fromkeys(("between_samples", "before_grid", "before_histogram"), 0),
}


class Link(NamedTuple):
    phase: str
    x_name: str
    x: int | str
    changes: Parameters


def rules_of(declared: dict[str, Any], profile: Profile) -> Rules:
    times: dict[str, Any] = {name: point_seconds(declared[name], name) for name in TIMES if name in declared}
    if profile.abridged:
        return Rules(**{"name": declared["name"], "fill": declared["name"] == "dirth", **ABRIDGED})
    return Rules(**declared | times)


def _rounds(rules: Rules, phase: str, changes: Parameters) -> Iterator[Link]:
    for number in range(1, max(rules.most_rounds, rules.window) + 1):
        yield Link(phase, "round", number, {"ramp": 0, "runtime": rules.sample, **changes})


def _dirth(rules: Rules) -> Iterator[Link]:
    heaviest = dict.fromkeys(("threads", "iodepth"), max(rules.grid))
    grid = dict.fromkeys(("grid_threads", "grid_depths"), sorted(set(rules.grid), reverse=True))
    yield from _rounds(rules, PRECONDITION, {**heaviest, "only_writes": True, "prewrite": rules.between_samples})
    yield from _rounds(rules, GRID, {**heaviest, **grid, "prewrite": rules.before_grid})
    for load in (MIN, MID, MAX):
        yield Link(LOADS, "load", load, {"ramp": 0, "prewrite": rules.before_histogram, "runtime": rules.histogram})


def links_of(rules: Rules) -> Iterator[Link]:
    """The last one's numbers stand for the x."""
    if rules.fill:
        yield Link(FILL, "pass", 1, {"fill": True})
    if rules.name == "dirth":
        yield from _dirth(rules)
    elif rules.name == "steady":
        # As a ramp, the time between the samples has the stream's own direction.
        yield from _rounds(rules, ROUNDS, {"ramp": rules.between_samples})
        yield Link(FINAL, "pass", 1, {"ramp": 0, "runtime": rules.histogram})
    else:
        yield Link(FINAL, "pass", 1, {})


def decides(declared: dict[str, Any] | None, name: str, profile: Profile) -> bool:
    """Whether a sweep's procedure sets a parameter, whatever the suite or the user gave."""
    return declared is not None and any(name in link.changes for link in links_of(rules_of(declared, profile)))
