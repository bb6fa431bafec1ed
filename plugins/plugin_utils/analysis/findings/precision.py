"""The checks of sampled points: whether they reached the precision, and whether their repeats were long enough."""

from collections.abc import Iterator

from .. import formatting
from ..precision import aimed_points, margins_of
from .context import CannotCheck, Case, CheckContext


def not_reached(context: CheckContext) -> Iterator[Case]:
    """The widest come first. A point without an interval is no case, because a notice counts those."""
    data = context.data
    if not (points := aimed_points(data)):
        raise CannotCheck
    widths = margins_of(data, points)
    if not widths:
        raise CannotCheck("no point has an interval")
    for point, (margin, metric) in sorted(widths.items(), key=lambda item: item[1], reverse=True):
        if margin > data.precision:
            own = data.folder.points[point]
            repeats = formatting.count(len(data.repeats(own)), "repeat")
            text = f"{formatting.point_name(own)}: {data.meanings[metric].label} ±{margin:.1%} after {repeats}"
            estimate = data.cell(own, metric).summed_up.estimate
            if estimate and estimate.unseen > 2 * estimate.error:
                text += ", mostly for drift that they cannot rule out"
            yield Case(text, [(point,)])


def too_short(context: CheckContext) -> Iterator[Case]:
    sampling = context.data.summaries.sampling
    if not sampling.series:
        raise CannotCheck
    for point in context.data.folder.plan["points"]:
        if point["id"] in sampling.too_short:
            yield Case(formatting.point_name(point), [(point["id"],)])
    if not all(one.is_checked for one in sampling.series.values()):
        raise CannotCheck("the probes of some series gave no verdict")
