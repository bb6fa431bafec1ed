"""The sentences that open a report: what was found, or that the data cannot tell."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..model.grouping import grouped
from ..model.metrics import CPU_METRICS, HIGHER, LATENCIES, SAME_RATE, TOTAL
from ..model.phases import OFFERED, OFFERED_IOPS, PEAK
from ..model.records import INITIATORS, Point
from ..states.registry import SWITCHED
from ..states.variants import VARIANT
from . import formatting
from .claims import Difference, Side, between, interval_in_words
from .findings.checks import CHECKS
from .measurements import Measurements
from .precision import unchecked_series
from .records import Cell, Curve, Figure, Marks, letters_of

MOST_SENTENCES = 4
# Those beyond them share half the risk of one.
MOST_FURTHER, OF_FURTHER = 4, 8
# A job that has one of these was written to find it, and its other numbers would mislead without it.
SOUGHT = ("sync_lat_avg", "latency_depth")
# The size that the field quotes first.
USUAL_BLOCK = 4096
# With more series than this, the run is a survey, and each suite gets a sentence.
MOST_IN_A_QUESTION = 6
# Latency has taken off once it is this many times its least.
TAKE_OFF = 2
CONDITIONS = {
    "medium": "the medium",
    **{name: kind.label for name, kind in SWITCHED.items()},
    "transport": "the transport",
}
PARAMETERS = {"rw": "the access pattern", "bs": "the block size", "threads": "threads", "iodepth": "queue depth"}
ONCE = (
    "With one measurement of each point, the data cannot tell a difference from noise. "
    "Measure with testbed_repeats=4 or more to compare these values."
)
ONE_LEFT = "Where only one repeat of a point has a number, the data cannot tell a difference from noise."
MOST_NAMED = 4
DOUBTS = {
    "no": "were not persistent, so their numbers are not those of durable writes",
    "unverified": "are not known to have been persistent",
    "declared": "were persistent only if DDIO was off, as the inventory declares",
}


class Answer(NamedTuple):
    sentences: list[str]
    # The figure that shows it.
    figure: Figure | None
    caveats: tuple[str, ...] = ()


class Contestant(NamedTuple):
    label: str
    curve: Curve
    x: Any

    @property
    def point(self) -> Point:
        return self.curve.points[self.x]

    @property
    def cell(self) -> Cell:
        return self.curve.cells[self.x]


class Contrast(NamedTuple):
    figure: Figure
    # The words that say where, as in "At 4 KiB".
    where: str
    base: Contestant
    other: Contestant


def _is_by_load(figure: Figure) -> bool:
    return figure.x_name in (OFFERED, OFFERED_IOPS) and figure.metric.startswith("lat_")


def _curves(figure: Figure) -> list[Curve]:
    """One for each series that has a number. A mixed load is spoken for by its total."""
    measured = [one for one in figure.curves if any(cell.values for cell in one.cells.values())]
    return list({one.series: one for one in sorted(measured, key=lambda one: one.direction == TOTAL)}.values())


def _xs(figure: Figure, *curves: Curve) -> list[Any]:
    return [x for x in figure.xs if all(x in one.cells and one.cells[x].values for one in curves)]


def _telling(figure: Figure, xs: list[Any]) -> list[Any]:
    """Chosen without a look at the numbers, so that the intervals mean what they say."""
    if not xs:
        return []
    first = USUAL_BLOCK if figure.x_name == "bs" and USUAL_BLOCK in xs else xs[0]
    return list(dict.fromkeys([first, xs[-1]]))


def _against_first(curves: list[Curve], kind: Callable[[Curve], object]) -> list[tuple[Curve, Curve]]:
    """Holds each curve against the first of its kind. Half a round trip is never held against a whole one."""
    first: dict[object, Curve] = {}
    return [(base, one) for one in curves if (base := first.setdefault((kind(one), one.metric), one)) is not one]


def _contrasts(figure: Figure) -> list[Contrast]:
    curves = _curves(figure)
    # These are the copies that testbed_vary or variants have made of a series.
    copies = _against_first(curves, lambda one: one.base)
    if figure.x_name in (*SWITCHED, INITIATORS) and not copies:
        return [
            Contrast(figure, f"For {one.label}", *(Contestant(figure.place(x), one, x) for x in (xs[0], xs[-1])))
            for one in curves
            if len(xs := _xs(figure, one)) > 1
        ]
    found = [
        (rank, Contrast(figure, f"At {figure.place(x)}", *(Contestant(one.label, one, x) for one in sides)))
        for sides in copies or _rivals(curves)
        for rank, x in enumerate(_telling(figure, _xs(figure, *sides)))
    ]
    return [contrast for _, contrast in sorted(found, key=lambda item: item[0])]


def _rivals(curves: list[Curve]) -> list[tuple[Curve, Curve]]:
    """Like is held against like: the first series of each access pattern against the others of that pattern."""
    alike = _against_first(curves, lambda one: next(iter(one.points.values()))["parameters"].get("rw"))
    return alike or _against_first(curves, lambda _: None)


def _is_comparison(base: Contestant, other: Contestant) -> bool:
    """Whether they are sampled copies of one series."""
    are_copies = base.curve is not other.curve and base.curve.base == other.curve.base
    return are_copies and all(side.cell.summed_up.is_sampled for side in (base, other))


def _doubts_on_persistence(data: Measurements) -> Iterator[str]:
    writes = [one for one in data.measured if one.result["conditions"]["persistent"]]
    for persistent, words in DOUBTS.items():
        own = [one for one in writes if one.result["conditions"]["persistent"] == persistent]
        names = list(dict.fromkeys(one.point["uses"][0]["series"] for one in own))
        if len(own) == len(writes) and len(names) > MOST_NAMED:
            yield f"The writes of all {len(names)} series {words}."
        elif names:
            rest = [f"{len(names) - MOST_NAMED} more series"] if len(names) > MOST_NAMED else []
            yield f"The writes of {formatting.listing([*names[:MOST_NAMED], *rest])} {words}."


class _Writer:
    def __init__(self, data: Measurements, marks: Marks) -> None:
        self.data, self.marks = data, marks
        self.is_untested = False
        self.differences: dict[str, dict[str, None]] = {}
        self.letters: set[str] = set()

    def _value(self, figure: Figure, curve: Curve, x: Any) -> str:
        self.letters.update(letters_of(self.marks, curve.points[x]["id"], figure.metric, curve.direction))
        return formatting.amount(curve.cells[x].mean, figure.meaning)

    def _note_differences(self, contrast: Contrast) -> None:
        sides = (contrast.base, contrast.other)
        named = {contrast.figure.x_name, VARIANT, *contrast.other.curve.varied}
        facts: list[dict[str, Any]] = [{**side.point["parameters"], **side.cell.conditions[0]} for side in sides]
        for name, words in (CONDITIONS | PARAMETERS).items():
            was, now = (one.get(name) for one in facts)
            if name not in named and None not in (was, now) and was != now:
                values = f"{formatting.tick(name, now)} against {formatting.tick(name, was)}"
                self.differences.setdefault(words, {})[values] = None
        # The same share of two series' peaks is two rates.
        was, now = (self.data.cell(side.point, "iops_offered").mean for side in sides)
        if abs(now - was) > SAME_RATE * was:
            self.differences.setdefault("the offered rate", {})[f"{now:,.0f} against {was:,.0f} a second"] = None

    def _side(self, one: Contestant) -> Side:
        return Side(one.cell, self.data.by_boot(one.point, one.cell)[0])

    def _difference(self, base: Contestant, other: Contestant, choices: int = 1) -> Difference | None:
        """The answers of all pairs are read together, so they share the risk.

        A comparison that has stopped because it knew is the exception. It must be judged as the scheduler judged it.
        """
        pairs = 1 if _is_comparison(base, other) else len(self.data.folder.manifest["pairs"])
        seconds = min(side.point["estimated_seconds"] for side in (base, other))
        found = between(self._side(base), self._side(other), choices * pairs, seconds)
        self.is_untested |= found is None and min(len(side.cell.values) for side in (base, other)) < 2
        return found

    def contrast(self, contrast: Contrast, choices: int = 1) -> str:
        figure, where, base, other = contrast
        self._note_differences(contrast)
        found = self._difference(base, other, choices)
        ours, theirs = (self._value(figure, side.curve, side.x) for side in (other, base))
        link = "of" if base.curve is not other.curve else "with"
        subject, reference = f"the {figure.meaning.label} {link} {other.label}", f"that {link} {base.label}"
        if found is None:
            return f"{where}, {subject} is {ours}, and {reference} is {theirs}."
        evidence = f"({ours} against {theirs}{interval_in_words(found)})"
        margin = self.data.margin
        within = f"within {100 * margin:g}%" if found.is_within(margin) else ""
        if not found.is_shown:
            if within:
                return f"{where}, {subject} is {within} of {reference} {evidence}."
            return f"{where}, the data cannot tell {subject} from {reference} {evidence}."
        old, new = self._side(base).mean, self._side(other).mean
        size = f"{abs(100 * (new / old - 1)):,.1f}% " if old > 0 else ""
        way, rest = "above" if new > old else "below", f", but {within} of it" if within else ""
        return f"{where}, {subject} is {size}{way} {reference}{rest} {evidence}."

    def alone(self, figure: Figure, curve: Curve) -> str:
        xs = _telling(figure, _xs(figure, curve))
        values = (f"{self._value(figure, curve, x)} at {figure.place(x)}" for x in xs)
        return f"The {figure.meaning.label} of {curve.label} is {', and '.join(values)}."

    def take_off(self, figure: Figure, curve: Curve) -> str:
        loads = [Contestant(figure.place(x), curve, x) for x in _xs(figure, curve) if x != PEAK]
        if len(loads) < 2:
            return self.alone(figure, curve)
        least, *others = loads
        start = f"The {figure.meaning.label} of {curve.label} is {self._value(figure, curve, least.x)} at {least.label}"
        doubled = [one for one in others if one.cell.mean > TAKE_OFF * least.cell.mean]
        # This load is chosen by its number, so it is tested as one of all that could have been.
        load = doubled[0] if doubled else others[-1]
        found, value = self._difference(least, load, len(others)), self._value(figure, curve, load.x)
        if found and found.is_shown and doubled:
            rate = f"{self.data.cell(load.point, 'iops').mean:,.0f} operations a second"
            return f"{start}, and has first doubled at {load.label} ({value} at {rate}{interval_in_words(found)})."
        if found and found.logs and found.logs[1] < math.log(TAKE_OFF):
            return f"{start}, and has not doubled at {load.label} ({value})."
        values = (f"{self._value(figure, curve, one.x)} at {one.label}" for one in (load, others[-1]))
        doubt = " The data cannot tell where it takes off." if found else ""
        return f"{start}, and {formatting.listing(values)}.{doubt}"

    def about(self, figure: Figure, most: int) -> list[str]:
        if _is_by_load(figure):
            return [self.take_off(figure, curve) for curve in _curves(figure)[:most]]
        contrasts = _contrasts(figure)[:most]
        return list(map(self.contrast, contrasts)) or [self.alone(figure, curve) for curve in _curves(figure)[:most]]

    def extremes(self, figure: Figure) -> list[str]:
        """The best and the worst of three series or more. They are chosen by their numbers, from all pairs."""
        curves = [one for one in _curves(figure) if one.metric == figure.metric]
        if len(curves) < 3 or not figure.meaning.better or not (xs := _telling(figure, _xs(figure, *curves))):
            return []
        x, label = xs[0], figure.meaning.label
        ranked = sorted((Contestant(one.label, one, x) for one in curves), key=lambda one: one.cell.mean)
        worst, *_, best = ranked if figure.meaning.better == HIGHER else ranked[::-1]
        found = self._difference(worst, best, OF_FURTHER * math.comb(len(curves), 2))
        first, last = (f"{one.label} ({self._value(figure, one.curve, x)})" for one in (best, worst))
        if found and found.is_shown:
            start = f"Of {len(curves)} series at {figure.place(x)}"
            return [f"{start}, {first} has the best measured {label}, and {last} the worst."]
        doubt = " The data cannot tell them apart." if found else ""
        return [f"At {figure.place(x)}, the {label} of {len(curves)} series ranges from {first} to {last}.{doubt}"]

    def other_differences(self) -> list[str]:
        """Of the contrasts since the last call."""
        found = [f"{words} ({'; '.join(values)})" for words, values in self.differences.items()]
        self.differences = {}
        return [f"The sides also differ in {formatting.listing(found)}."] if found else []

    def caveats(self) -> Iterator[str]:
        yield from self.other_differences()
        if self.is_untested:
            yield ONE_LEFT if self.data.is_repeated or self.data.precision else ONCE
        if unchecked := unchecked_series(self.data):
            names = formatting.listing(unchecked) if len(unchecked) <= MOST_NAMED else f"{len(unchecked)} series"
            yield f"No long measurement has confirmed the short repeats of {names}."
        yield from _doubts_on_persistence(self.data)
        if self.letters:
            noun = "finding" if len(self.letters) == 1 else "findings"
            named = (f"{letter} ({title})" for letter, (title, _) in CHECKS.items() if letter in self.letters)
            yield f"Read the {noun} {formatting.listing(named)} before you quote these numbers."


def _fairness(figure: Figure) -> str:
    least, label, x = min((one.cells[x].mean, one.label, x) for one in _curves(figure) for x in _xs(figure, one))
    where = f"{label}, {figure.place(x)}"
    return f"The fairness index, which is 1 for equal shares, is {least:.3f} at its lowest ({where})."


def _fullest(figures: list[Figure]) -> Figure:
    return max(figures, key=lambda figure: len(_curves(figure)))


def _asked_for(data: Measurements, figures: list[Figure], said: set[str]) -> list[Figure]:
    """Returns a figure for each further metric that a suite of the user's own has a figure of."""
    shipped = data.folder.manifest["settings"]["suites"]
    declared = {(one["suite"], one["metric"]) for one in data.folder.plan["figures"] if one["suite"] not in shipped}
    own = (one for one in figures if (one.suite, one.metric) in declared and one.metric not in said)
    return list(map(_fullest, grouped(own, lambda one: one.metric).values()))


def answer_of(data: Measurements, figures: list[Figure], marks: Marks) -> Answer:
    usable = [one for one in figures if one.metric != LATENCIES and _curves(one)]
    if not usable:
        return Answer([], None)
    writer, suites = _Writer(data, marks), list(dict.fromkeys(one.suite for one in usable))
    series = {curve.base for figure in usable for curve in _curves(figure)}
    if len(series) > MOST_IN_A_QUESTION and len(suites) > 1:
        leads = [_fullest([one for one in usable if one.suite == suite]) for suite in suites[:MOST_SENTENCES]]
        sentences = [
            " ".join([f"{one.title} ({one.name}): {writer.about(one, 1)[0]}", *writer.other_differences()])
            for one in leads
        ]
        return Answer([*sentences, *writer.extremes(leads[0])], leads[0], tuple(writer.caveats()))
    lead = _fullest(usable)
    others = [one for one in usable if one.meaning.main or one.metric in CPU_METRICS]
    others = [one for one in others if one.meaning.unit != lead.meaning.unit]
    second = []
    if others and (len(series) > 1 or _contrasts(lead) or _fullest(others).meaning.main):
        second.append(_fullest(others))
    second += [one for one in usable if one.metric in SOUGHT and all(one is not said for said in (lead, *second))][:1]
    sentences = writer.about(lead, MOST_SENTENCES - len(second))
    sentences += [sentence for one in second for sentence in writer.about(one, 1)]
    sentences += [_fairness(one) for one in usable if one.metric == "fairness"][:1]
    said = {one.metric for one in (lead, *second) if not _is_by_load(one)}
    for figure in _asked_for(data, usable, said)[:MOST_FURTHER]:
        if contrasts := _contrasts(figure):
            sentences.append(writer.contrast(contrasts[0], OF_FURTHER))
        elif figure is not lead:
            sentences += writer.about(figure, 1)
    return Answer([*sentences, *writer.extremes(lead)], lead, tuple(writer.caveats()))
