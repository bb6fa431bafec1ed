"""Fills the figures that the suites declare with what was measured."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..model.metrics import CPU_METRICS, HALF_TRIP, TOTAL
from ..model.phases import OFFERED
from ..model.records import Point
from ..model.suite import Exhibit, Line
from ..states.registry import plain_x
from . import formatting
from .measurements import Measurements, meant_by
from .records import Curve, Figure
from .styles import PART_MARKERS, PLAIN, Style, styles_of

FROM_DUE_NOTE = "Under an offered load, an operation's latency counts from when it was due."
# For results that have no other latency than the tool's own.
FROM_ISSUE_NOTE = (
    "An operation is timed from when it is issued. Time that it waits before then, because the queue is full, is not "
    "counted, so latency under an offered load is lower than a user would see."
)
OWN_RATE_NOTE = (
    "The tool's own options limit this load's rate, so its latency counts from when an operation was issued, "
    "and leaves out any wait before then."
)
SHARE_NOTE = "A percentage is of the first peak that was measured for its load, so all repeats and states get one rate."


def _metric_of(data: Measurements, points: Iterable[Point], metric: str) -> str:
    """Returns the metric, or its twin of a half or a whole round trip if the points have only that."""
    twin = metric.removeprefix(HALF_TRIP) if metric.startswith(HALF_TRIP) else f"{HALF_TRIP}{metric}"
    given = {sample.metric for sample in data.samples(points)}
    return twin if metric not in given and twin in given and "lat_" in metric else metric


def declared_figures(data: Measurements) -> list[Exhibit]:
    """A suite that declares no figure gets one for each sweep and main metric."""
    figures = list(data.folder.plan["figures"])
    for suite, sweep, own in data.own_sweeps(but=data.folder.plan["figures"]):
        points = [point for some in own.values() for point in some]
        sampled = [name for name in CPU_METRICS if any(data.cell(point, name).values for point in points)]
        for metric in (*data.main_metrics(points), *sampled):
            alike = [series for series, some in own.items() if _metric_of(data, some, metric) == metric]
            lines = [Line(label=series, series=series) for series in alike]
            number = 1 + sum(figure["suite"] == suite for figure in figures)
            title = f"{formatting.capital(data.meanings[metric].label)}, sweep {sweep}"
            figures.append(Exhibit(suite=suite, number=number, title=title, sweep=sweep, metric=metric, lines=lines))
            if not data.x_names[suite, sweep]:
                figures[-1] |= {"title": formatting.capital(data.meanings[metric].label), "kind": "bars"}
    return figures


def curves_of(data: Measurements, declared: Exhibit, line: Line, style: Style) -> Iterator[Curve]:
    suite, sweep = declared["suite"], declared["sweep"]
    points = data.sweeps.get((suite, line["series"], sweep), {})
    if points and "at" in declared:
        wanted = [plain_x(data.x_names[suite, sweep], x) for x in declared["at"]]
        points = {x: point for x, point in points.items() if x in wanted}
    if not points:
        return
    points = {x: points[x] for x in in_order(data, declared, list(points))}
    metric, label = _metric_of(data, points.values(), declared["metric"]), line["label"]
    # Points that have no number yet also say which they measure.
    meant = meant_by(points.values(), metric)
    if meant != declared["metric"] and "round trip" not in label:
        label += " (half a round trip)" if meant.startswith(HALF_TRIP) else " (a whole round trip)"
    directions = (data.directions(point, metric) for point in points.values())
    parts = sorted({one for found in directions if len(found) > 1 for one in found})
    mixed, split = bool(parts), bool(parts) and "direction" not in line
    for direction in (*parts, TOTAL) if split else (line.get("direction", TOTAL),):
        yield Curve(
            label=f"{label} {direction}" if split else label,
            series=line["series"],
            direction=direction,
            style=style._replace(marker=PART_MARKERS.get(direction, style.marker)) if mixed else style,
            points=points,
            cells={x: data.cell(point, metric, direction) for x, point in points.items()},
            is_baseline=line.get("baseline", False),
            across={x: data.cell(point, declared["x"]) for x, point in points.items() if "x" in declared},
            metric=meant,
            base=data.uses[suite, line["series"]]["base"],
            varied=data.uses[suite, line["series"]]["varied"],
        )


def whole_curve(data: Measurements, declared: Exhibit, line: Line, style: Style = PLAIN) -> Curve | None:
    """Does not split a mixed load. Returns None if the plan has no such point."""
    return next(curves_of(data, declared, {**line, "direction": line.get("direction", TOTAL)}, style), None)


def in_order(data: Measurements, declared: Exhibit, xs: list[Any]) -> list[Any]:
    """Numbers rise, and anything else is as the suite lists it."""
    if all(type(x) is int for x in xs):
        return sorted(xs)
    listed = data.folder.plan["orders"].get(declared["suite"], {}).get(declared["sweep"], [])
    return sorted(xs, key=lambda x: listed.index(x) if x in listed else len(listed))


def series_in(exhibit: Exhibit) -> list[str]:
    return [line["series"] for line in exhibit["lines"]]


def _notes(data: Measurements, metric: str, curves: list[Curve]) -> Iterator[str]:
    """Says from when the latencies count, where the load's rate is set."""
    points = [point for curve in curves for point in curve.points.values()]
    offered = [one for point in points for one in data.repeats(point) if data.readings(one, "iops_offered")]
    if not all(data.readings(one, "lat_avg") for one in offered):
        yield FROM_ISSUE_NOTE
    elif offered:
        yield FROM_DUE_NOTE
        if any(OFFERED in one.parameters for one in offered):
            yield SHARE_NOTE
    if metric.startswith("lat") and any(point["traits"]["own_rate"] for point in points):
        yield OWN_RATE_NOTE


def figure_of(data: Measurements, declared: Exhibit, name: str, curves: list[Curve]) -> Figure:
    return Figure(
        suite=declared["suite"],
        number=declared.get("number", 0),
        name=name,
        title=declared["title"],
        kind=declared.get("kind", "lines"),
        sweep=declared["sweep"],
        metric=declared["metric"],
        meaning=data.meanings[declared["metric"]],
        x_name=data.x_names.get((declared["suite"], declared["sweep"]), ""),
        xs=in_order(data, declared, list(dict.fromkeys(x for curve in curves for x in curve.points))),
        curves=curves,
        across=data.meanings[declared["x"]] if "x" in declared else None,
        note=" ".join(filter(None, [declared.get("note"), *_notes(data, declared["metric"], curves)])),
    )


def figures_of(data: Measurements) -> list[Figure]:
    declared = declared_figures(data)
    styles = styles_of(list(map(series_in, declared)), data.folder.plan["colors"])
    numbers, figures = [one["number"] for one in declared], []
    for one in declared:
        name = f"Figure {one['number']}" + (f" of {one['suite']}" if numbers.count(one["number"]) > 1 else "")
        if curves := [curve for line in one["lines"] for curve in curves_of(data, one, line, styles[line["series"]])]:
            figures.append(figure_of(data, one, name, curves))
    return figures


def is_selection(data: Measurements) -> bool:
    settings = data.folder.manifest["settings"]
    return bool(settings["points"] or "series" in settings["choices"])


def _content(figure: Figure) -> set[tuple[object, ...]]:
    return {
        (figure.kind, figure.metric, figure.across, figure.x_name, curve.direction, cell.point)
        for curve in figure.curves
        for cell in curve.cells.values()
        if cell.few or not cell.gap
    }


def _retitled(figure: Figure) -> Figure:
    """The suite's own title may name series that were not chosen."""
    across = figure.across.label if figure.across else formatting.axis(figure.x_name)
    across = across if across[:2].isupper() else across[0].lower() + across[1:]
    names = formatting.listing(
        curve.base for curve in figure.curves if not curve.empty or any(cell.few for cell in curve.cells.values())
    )
    return replace(figure, title=f"{formatting.capital(figure.meaning.label)} by {across}: {names}")


def shown_figures(data: Measurements, figures: list[Figure]) -> list[Figure]:
    """A run that chose some series leaves out a figure whose numbers all stand in another. Each keeps its number."""
    if not is_selection(data):
        return figures
    contents = list(map(_content, figures))
    return [
        _retitled(figure)
        for place, (figure, own) in enumerate(zip(figures, contents, strict=True))
        if own and own not in contents[:place] and not any(own < other for other in contents)
    ]
