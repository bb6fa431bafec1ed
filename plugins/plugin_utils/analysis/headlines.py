"""The few numbers that stand on cards at the top of a report."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model.emulation import is_emulated
from ..model.metrics import LATENCIES, LOWER, TOTAL
from ..model.suite import HeadlineChoice
from ..plan.suites import normal_x
from ..states.registry import SWITCHED
from . import formatting
from .measurements import Measurements, meant_by
from .records import Figure, Marks, letters_of
from .tables import interval_of

MOST_DEFAULT_HEADLINES = 3


class Headline(NamedTuple):
    title: str
    value: str
    unit: str
    margin: str
    detail: str
    marks: str
    # The point, the metric and the direction.
    key: tuple[str, ...] = ()


def _headline(data: Measurements, suite: str, asked: HeadlineChoice, marks: Marks) -> Iterator[Headline]:
    points = data.sweeps.get((suite, asked["series"], asked["sweep"]))
    if not points:
        return
    x_name, metric, direction = data.x_names[suite, asked["sweep"]], asked["metric"], asked.get("direction", TOTAL)
    at = [normal_x(x_name, asked["at"])] if "at" in asked else list(points)
    names = {x: meant_by([points[x]], metric) for x in at if x in points}
    cells = {x: cell for x, name in names.items() if not (cell := data.cell(points[x], name, direction)).gap}
    if not cells:
        return
    x = (min if data.meanings[metric].better == LOWER else max)(cells, key=lambda one: cells[one].mean)
    metric, meaning = names[x], data.meanings[names[x]]
    cell, conditions = cells[x], data.repeats(points[x])[0].result["conditions"]
    best = "best measured " if len(at) > 1 and meaning.better else ""
    states = [f"{kind.label} {conditions.get(name)}" for name, kind in SWITCHED.items() if name in conditions]
    detail = f"{best}{meaning.label}, at {formatting.place(x_name, x)}; {', '.join([asked['series'], *states])}"
    if is_emulated(conditions):
        detail += "; emulated"
    margin = interval_of(cell)
    letters = letters_of(marks, cell.point, metric, direction)
    value, unit = formatting.number(cell.mean), formatting.unit(meaning.unit)
    yield Headline(asked["title"], value, unit, margin, detail, letters, (cell.point, metric, direction))


def _from_figures(figures: list[Figure]) -> list[HeadlineChoice]:
    chosen: dict[tuple[str, str], HeadlineChoice] = {}
    for figure in figures:
        for curve in figure.curves:
            if figure.metric != LATENCIES and not curve.empty:
                asked = HeadlineChoice(title=curve.label, series=curve.series, sweep=figure.sweep, metric=figure.metric)
                chosen.setdefault((figure.sweep, figure.metric), {**asked, "direction": curve.direction})
    return list(chosen.values())[:MOST_DEFAULT_HEADLINES]


def headlines_of(data: Measurements, figures: list[Figure], marks: Marks) -> list[Headline]:
    """A suite that declares none, or none that was measured, is shown by its first figures."""
    headlines: dict[tuple[str, ...], Headline] = {}
    for suite in data.folder.plan["suites"]:
        for wanted in (
            suite.get("headlines", []),
            _from_figures([one for one in figures if one.suite == suite["name"]]),
        ):
            found = [headline for asked in wanted for headline in _headline(data, suite["name"], asked, marks)]
            for headline in found:
                headlines.setdefault(headline.key, headline)
            if found:
                break
    return list(headlines.values())
