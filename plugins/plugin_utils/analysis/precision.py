"""How precise a pair's sampled points are, and the sentences that say so."""

import statistics
from collections.abc import Iterable, Iterator

from ..model.records import Point
from ..model.sampling import contests, is_sampled, pace_at
from . import formatting
from .measurements import Measurements


def _compared(data: Measurements) -> set[str]:
    """Returns the sides of comparisons. They stop when their difference is known, unless the user set a precision."""
    if data.folder.plan.get("sampling", {}).get("is_precision_given"):
        return set()
    return {side for sides in contests(filter(is_sampled, data.folder.plan["points"])) for side in sides}


def aimed_points(data: Measurements) -> list[Point]:
    """Returns those that were to reach the precision."""
    compared = _compared(data)
    return [one for one in data.folder.plan["points"] if is_sampled(one) and one["id"] not in compared]


def margins_of(data: Measurements, points: Iterable[Point]) -> dict[str, tuple[float, str]]:
    """Returns the widest margin among the main metrics of each point that has an interval, with its metric."""
    found = {}
    for point in points:
        summaries = {metric: data.cell(point, metric).summed_up for metric in data.main_metrics([point])}
        if own := [(one.estimate.margin(), metric) for metric, one in summaries.items() if one.estimate]:
            found[point["id"]] = max(own)
    return found


def _widths(margins: list[float], count: int) -> Iterator[str]:
    if margins:
        yield f"The median interval is ±{statistics.median(margins):.1%}, and the widest ±{max(margins):.1%}."
    if lacking := count - len(margins):
        yield f"{lacking:,} {'has' if lacking == 1 else 'have'} no interval."


def precision_in_words(data: Measurements) -> tuple[str, bool]:
    """Also returns whether every sampled point has an interval, and one as narrow as it should be."""
    aimed, compared, plan = aimed_points(data), [data.folder.points[one] for one in _compared(data)], data.folder.plan
    margins, of_sides = ([margin for margin, _ in margins_of(data, some).values()] for some in (aimed, compared))
    reached, sentences = sum(margin <= data.precision for margin in margins), []
    if aimed:
        points = formatting.count(len(aimed), "point")
        sentences.append(f"The run aimed at ±{100 * data.precision:g}%, which {reached:,} of {points} reached.")
        sentences += _widths(margins, len(aimed))
    if compared:
        sentences.append(f"{len(compared):,} points are the sides of comparisons, which stop when they know.")
        sentences += _widths(of_sides, len(compared))
    if others := len(plan["points"]) - len(aimed) - len(compared):
        sentences.append(f"The repeats of {formatting.count(others, 'other point')} are long, and fixed in number.")
    if budget := plan["sampling"]["budget"]:
        sentences.append(f"testbed_budget was {budget / 60:,.4g} min.")
    return " ".join(sentences), reached == len(aimed) and len(of_sides) == len(compared)


def slow_series(data: Measurements) -> Iterator[str]:
    sampling = data.summaries.sampling
    for name, series in sampling.series.items():
        if series.pace:
            ramps = sorted({pace_at(point, series.pace)["ramp"] for point in sampling.points[name]})
            yield f"{name} (ramp of {' or '.join(f'{ramp:g}' for ramp in ramps)} s)"


def unchecked_series(data: Measurements) -> list[str]:
    return [name for name, series in data.summaries.sampling.series.items() if not series.is_checked]
