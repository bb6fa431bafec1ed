"""The few numbers that stand on cards at the top of a report."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model.emulation import is_emulated
from ..model.grouping import grouped
from ..model.metrics import LATENCIES, LOWER, TOTAL
from ..model.suite import Exhibit, HeadlineChoice, Line
from ..states.registry import SWITCHED
from . import formatting
from .figures import whole_curve
from .measurements import Measurements
from .records import Figure, Marks, Shown, letters_of
from .tables import interval_of

MOST_DEFAULT_HEADLINES = 3


class Headline(NamedTuple):
    title: str
    value: Shown
    unit: str
    detail: str
    # The point, the metric and the direction.
    key: tuple[str, ...]
    # It is empty unless the suite has declared it.
    sentence: str = ""


def _headline(data: Measurements, suite: str, asked: HeadlineChoice, marks: Marks) -> Iterator[Headline]:
    declared = Exhibit(suite=suite, sweep=asked["sweep"], metric=asked["metric"])
    if "at" in asked:
        declared["at"] = [asked["at"]]
    curve = whole_curve(data, declared, Line(label="", series=asked["series"], direction=asked.get("direction", TOTAL)))
    if not curve or curve.empty:
        return
    meaning, means = data.meanings[curve.metric], {x: cell.mean for x, cell in curve.cells.items() if not cell.gap}
    x = (min if meaning.better == LOWER else max)(means, key=means.__getitem__)
    cell, conditions = curve.cells[x], curve.cells[x].conditions[0]
    best = "best measured " if len(curve.cells) > 1 and meaning.better else ""
    place = data.place(suite, asked["sweep"], x)
    states = [f"{kind.label} {conditions.get(name)}" for name, kind in SWITCHED.items() if name in conditions]
    detail = f"{best}{meaning.label}, at {place}; {', '.join([curve.series, *states])}"
    if is_emulated(conditions):
        detail += "; emulated"
    key = cell.point, curve.metric, curve.direction
    value = Shown(formatting.number(cell.mean), interval_of(cell), letters_of(marks, *key))
    ends = cell.interval and " to ".join(map(formatting.number, cell.interval[:2]))
    doubt = f"95% interval {ends}" if ends else "one measurement"
    sentence = (
        f"{asked['title']}: the {best}{meaning.label} is {formatting.amount(cell.mean, meaning)} at {place} ({doubt})."
    )
    yield Headline(asked["title"], value, formatting.unit(meaning.unit), detail, key, sentence)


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
    headlines: list[Headline] = []
    for suite in data.folder.plan["suites"]:
        name = suite["name"]
        declared = [one for asked in suite.get("headlines", []) for one in _headline(data, name, asked, marks)]
        others = _from_figures([figure for figure in figures if figure.suite == name])
        chosen = (one._replace(sentence="") for asked in others for one in _headline(data, name, asked, marks))
        headlines += declared or chosen
    return [same[0] for same in grouped(headlines, lambda one: one.key).values()]
