"""How precise a pair's sampled points are, and the sentences that say so."""

import statistics
from collections.abc import Iterator

from ..stats.sampled import Settling, is_sampled
from . import formatting
from .measurements import Measurements


def margins_of(data: Measurements) -> dict[str, tuple[float, str]]:
    """Returns the widest margin among the main metrics of each sampled point that has an interval, with its metric."""
    found = {}
    for point in filter(is_sampled, data.folder.plan["points"]):
        summaries = {metric: data.cell(point, metric).summed_up for metric in data.main_metrics([point])}
        if own := [(one.estimate.margin(), metric) for metric, one in summaries.items() if one.estimate]:
            found[point["id"]] = max(own)
    return found


def precision_in_words(data: Measurements) -> tuple[str, bool]:
    """Also returns whether every sampled point has reached it."""
    count = sum(map(is_sampled, data.folder.plan["points"]))
    margins = [margin for margin, _ in margins_of(data).values()]
    reached = sum(margin <= data.precision for margin in margins)
    text = (
        f"The run aimed at ±{100 * data.precision:g}%, which {reached:,} of {formatting.count(count, 'point')} reached."
    )
    if reached < len(margins):
        text += f" The median interval is ±{statistics.median(margins):.1%}, and the widest ±{max(margins):.1%}."
    if lacking := count - len(margins):
        text += f" {lacking:,} {'has' if lacking == 1 else 'have'} no interval."
    if budget := data.folder.plan["sampling"]["budget"]:
        text += f" testbed_budget was {budget / 60:,.4g} min."
    if others := len(data.folder.plan["points"]) - count:
        text += f" That aim is not for the {formatting.count(others, 'other point')}, whose repeats are long and fixed."
    return text, reached == count


def _ramp(series: Settling) -> str:
    ramps = sorted(
        {one.point["paces"][min(series.pace, len(one.point["paces"]) - 1)]["ramp"] for one in series.repeats}
    )
    return " or ".join(f"{ramp:g}" for ramp in ramps)


def slow_series(data: Measurements) -> Iterator[str]:
    for name, series in data.summaries.sampling.series.items():
        if series.pace:
            yield f"{name} (ramp of {_ramp(series)} s)"


def unchecked_series(data: Measurements) -> list[str]:
    return [name for name, series in data.summaries.sampling.series.items() if not series.is_checked]
