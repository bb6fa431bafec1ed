"""The few numbers that stand on cards at the top of a report."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model.emulation import is_emulated
from ..model.metrics import LATENCIES, LOWER, TOTAL
from ..model.suite import Exhibit, HeadlineChoice, Line
from ..states.registry import SWITCHED
from . import formatting
from .figures import whole_curve
from .measurements import Measurements
from .records import Figure, Marks, Shown, letters_of
from .tables import shown

MOST_DEFAULT_HEADLINES = 3


class Headline(NamedTuple):
    title: str
    value: Shown
    unit: str
    detail: str
    # The point, the metric and the direction.
    key: tuple[str, ...]


def _headline(data: Measurements, suite: str, asked: HeadlineChoice, marks: Marks) -> Iterator[Headline]:
    declared = Exhibit(suite=suite, sweep=asked["sweep"], metric=asked["metric"])
    if "at" in asked:
        declared["at"] = [asked["at"]]
    curve = whole_curve(data, declared, Line(label="", series=asked["series"], direction=asked.get("direction", TOTAL)))
    if not curve or curve.empty:
        return
    meaning, means = data.meanings[curve.metric], {x: cell.mean for x, cell in curve.cells.items() if not cell.gap}
    x = (min if meaning.better == LOWER else max)(means, key=means.__getitem__)
    cell, conditions = curve.cells[x], curve.conditions_at[x][0]
    best = "best measured " if len(curve.cells) > 1 and meaning.better else ""
    place = formatting.place(data.x_names[suite, asked["sweep"]], x)
    states = [f"{kind.label} {conditions.get(name)}" for name, kind in SWITCHED.items() if name in conditions]
    detail = f"{best}{meaning.label}, at {place}; {', '.join([curve.series, *states])}"
    if is_emulated(conditions):
        detail += "; emulated"
    key = cell.point, curve.metric, curve.direction
    value = shown(cell, 0, letters=letters_of(marks, *key))
    yield Headline(asked["title"], value, formatting.unit(meaning.unit), detail, key)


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
