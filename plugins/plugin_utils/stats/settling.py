"""Whether a series needs longer repeats than it has. A probe is a repeat at the next longer pace.

Each probed point gives the difference between its probes and its other repeats. The verdict is on their weighted mean.
"""

import math
from collections.abc import Iterable, Iterator
from statistics import fmean, median
from typing import NamedTuple

from ..model.records import Point
from ..model.sampling import USUAL_PRECISION, Repeat, within_paces

# As shares of the precision: a series is slow beyond the first, and has settled if it is shown to be within the second.
SLOW, SETTLED = 0.75, 1.5
# A few starts in a slow mode look like settling, so it takes more probes to call a series slow than to clear it.
LEAST_PROBES, PROBES_TO_BE_SLOW, MOST_PROBES = 2, 6, 10
# Long repeats cost far more than further probes. So a series is slow only by this many standard errors, or by the
# second number once its probes are used up.
SURE, LIKELY = 4, 2.5
# The scatter that is taken as typical before anything is known, and for how many repeats that counts.
USUAL_SCATTER, LENT_REPEATS = 0.012, 2
# The probes of a series follow each other closely, and so share this much of the hosts' drift.
SHARED = 0.005


class Settling(NamedTuple):
    # The index of the pace that the series needs.
    pace: int = 0
    # Whether its probes have shown that this pace is long enough, or there is no longer one.
    is_checked: bool = False
    # At the next longer pace.
    probes: int = 0

    @property
    def wants_probes(self) -> bool:
        return not self.is_checked and self.probes < MOST_PROBES


class _Difference(NamedTuple):
    """Of one point, on a logarithmic scale."""

    shift: float
    # Its variance, in units of that of one repeat.
    weight: float
    # The squared deviations within both sides, and their degrees of freedom.
    squares: float
    df: int


def can_probe(point: Point, pace: int) -> bool:
    """An offered load keeps its rate however long it runs, and its peak stands for it."""
    return pace + 1 < len(point["paces"]) and "offered" not in point["parameters"]


def _levels(point: Point, repeats: list[Repeat]) -> list[float]:
    """Takes the first main metric that is above zero in all repeats."""
    for metric in (*point["traits"]["main_metrics"], *point["traits"]["own_metrics"]):
        totals = [sum(value for (_, name), value in one.values.items() if name == metric) for one in repeats]
        if all(total > 0 for total in totals):
            return list(map(math.log, totals))
    return [0] * len(repeats)


def _differences(series: Iterable[tuple[Point, list[Repeat]]], pace: int) -> Iterator[_Difference]:
    for point, repeats in series:
        paces = [one.pace for one in repeats]
        if pace in paces and pace + 1 in paces:
            levels = list(zip(paces, _levels(point, repeats), strict=True))
            short, long = ([level for own, level in levels if own == one] for one in (pace, pace + 1))
            squares = sum((level - fmean(side)) ** 2 for side in (short, long) for level in side)
            yield _Difference(
                fmean(long) - fmean(short), 1 / len(short) + 1 / len(long), squares, len(short + long) - 2
            )


def _shift(differences: list[_Difference]) -> tuple[float, float]:
    """Returns how far the probes are off, and the standard error of that.

    One stall must not decide it. So a point counts for less the more it scatters, also around the median of all.
    """
    middle = median(one.shift for one in differences)
    squares = [one.squares + (one.shift - middle) ** 2 / one.weight for one in differences]
    count, own = len(squares) - 1, median(some / (one.df + 0.5) for one, some in zip(differences, squares, strict=True))
    count += sum(one.df for one in differences)
    typical = (count * own + LENT_REPEATS * USUAL_SCATTER**2) / (count + LENT_REPEATS)
    weights = [
        (one.df + 0.5 + LENT_REPEATS) / (some + LENT_REPEATS * typical) / one.weight
        for one, some in zip(differences, squares, strict=True)
    ]
    return abs(fmean([one.shift for one in differences], weights)), 1 / math.sqrt(sum(weights))


def settling_of(series: list[tuple[Point, list[Repeat]]], precision: float) -> Settling:
    """Takes each point of a series with its repeats. A series never goes back to a shorter pace than it has had."""
    pace = max((one.pace for _, repeats in series for one in repeats if not one.is_probe), default=0)
    probes = sum(one.pace > pace for _, repeats in series for one in repeats)
    if probes >= LEAST_PROBES and (differences := list(_differences(series, pace))):
        (shift, error), slow = _shift(differences), SLOW * min(precision, USUAL_PRECISION)
        # Against a single earlier repeat, a drift of the hosts looks like settling too.
        least = slow if median(one.df for one in differences) else 2 * slow
        errors = shift / math.hypot(error, SHARED)
        if shift > slow and errors > LIKELY:
            if shift > least and (probes >= MOST_PROBES or (probes >= PROBES_TO_BE_SLOW and errors > SURE)):
                pace, probes = pace + 1, 0
        elif shift + 1.65 * error < SETTLED * precision:
            return Settling(pace, True, probes)
    return Settling(pace, not any(can_probe(point, pace) for point, _ in series), probes)


def long_enough(point: Point, repeats: list[Repeat], pace: int) -> list[Repeat]:
    return [one for one in repeats if one.pace >= within_paces(point, pace)]
