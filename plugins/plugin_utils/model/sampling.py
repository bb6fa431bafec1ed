"""A sampled point is one of the profile adaptive: it is measured in short repeats, until its interval is narrow."""

import math
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from .grouping import grouped
from .records import Aim, Pace, Point, PointResult

USUAL_PRECISION = 0.02
USUAL_AIM = Aim(precision=USUAL_PRECISION, is_precision_given=False, margin=0.05, repeats=None, budget=None)
LEAST_REPEATS = 3
# What a plan expects before anything is known: of each point, and of each series.
USUAL_REPEATS, USUAL_PROBES = 5, 4
# A point stops at these many repeats, or at the time of four of Intel's, but never before its fourth.
MOST_REPEATS, MOST_BOOTS, MOST_SECONDS, LOWEST_LIMIT = 24, 8, 300, 4
# A comparison of a few points may go on for this long all the same, so that the hosts' drift can show itself.
COMPARISON_SECONDS = 600
# Half the usual precision takes four times the repeats, and so raises the limit by as much, up to this factor.
MOST_RAISED = 16
# So many points get their least repeats before all others, and show how noisy the hosts are.
PILOT_POINTS = 8


class Repeat(NamedTuple):
    """What sampling needs of a result."""

    # In seconds of the epoch.
    began: float
    seconds: float
    pace: int
    is_probe: bool
    # How many its histograms hold, in the direction that has the fewest.
    operations: float
    # By direction and metric.
    values: dict[tuple[str, str], float]


def repeat_of(result: PointResult) -> Repeat:
    began, ended = (datetime.fromisoformat(time).timestamp() for time in (result["started"], result["finished"]))
    rows = (row for row in (*result["metrics"], *result.get("totals", [])) if not row.get("part"))
    values = {(row["direction"], row["metric"]): row["value"] for row in rows}
    counts = [value for (_, metric), value in values.items() if metric == "samples" and result.get("has_histograms")]
    return Repeat(
        began, ended - began, result.get("pace", 0), result.get("probe", False), min(counts, default=0), values
    )


def is_sampled(point: Point) -> bool:
    return "paces" in point


def series_of(point: Point) -> str:
    """The copies of a series that a comparison makes are one series here, so that its sides get the same times."""
    return "{suite}/{base}".format_map(point["uses"][0])


def contests(points: Iterable[Point]) -> Iterator[tuple[str, str]]:
    """Yields each two points that testbed_vary or the variants have made of one, and that differ in one value.

    The first has the first of the values, and is the baseline.
    """
    sides = (
        (point["id"], (use["suite"], use["base"], use["sweep"], use["x"], name, frozenset(others)))
        for point in points
        for use in point["uses"]
        for name, value in use["varied"].items()
        for others in [use["varied"].items() - {(name, value)}]
    )
    for (baseline, _), *rivals in grouped(sides, lambda side: side[1]).values():
        yield from ((baseline, rival) for rival, _ in rivals if rival != baseline)


def within_paces(point: Point, pace: int) -> int:
    """A point can have fewer paces than the others of its series."""
    return min(pace, len(point["paces"]) - 1)


def pace_at(point: Point, pace: int) -> Pace:
    return point["paces"][within_paces(point, pace)]


def planned_seconds(point: Point, result: PointResult) -> float:
    """Of any point, at the pace that its result names."""
    return pace_at(point, result.get("pace", 0))["seconds"] if is_sampled(point) else point["estimated_seconds"]


def most_repeats(aim: Aim, seconds: float, takes_boots: bool, sides: float = math.inf) -> int:
    """Takes the time of one repeat, and for a point of an open comparison the number of all compared points."""
    count = MOST_BOOTS if takes_boots else max(MOST_REPEATS, COMPARISON_SECONDS / sides / max(seconds, 1))
    usual = max(min(MOST_SECONDS / max(seconds, 1), count), LOWEST_LIMIT)
    return aim["repeats"] or round(usual * min(max((USUAL_PRECISION / aim["precision"]) ** 2, 1), MOST_RAISED))
