"""What a page can show. The analysis fills these records, and render/ draws them as they are."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..model.emulation import is_emulated
from ..model.metrics import LATENCIES, Meaning
from ..model.records import Conditions, Histogram, Point
from ..stats.means import Interval
from ..stats.percentiles import interval_of_share
from . import formatting
from .styles import Style
from .summaries import Summary, plain

# The letters of the findings, by point, and by metric and direction unless they concern the whole point.
Marks = dict[tuple[str, ...], set[str]]


def letters_of(marks: Marks, *key: str) -> str:
    """Returns the letters of the findings about a value, and of those about its whole point."""
    return "".join(sorted(marks.get(key[:1], set()) | marks.get(key, set())))


@dataclass
class Cell:
    """One metric of one point. Without a value it is a gap, and says why."""

    point: str = ""
    by_repeat: dict[int, float] = field(default_factory=dict)
    # What summary.csv has of them. Numbers that have no row there, such as a grid's, need none.
    summary: Summary | None = None
    # One for each repeat.
    histograms: list[Histogram] = field(default_factory=list)
    gap: str = ""
    # Whether it is a percentile whose operations were counted, and are too few.
    few: bool = False
    # The number of repeats that it should have, and the conditions of those that were measured.
    planned: int = 0
    conditions: list[Conditions] = field(default_factory=list)

    @property
    def values(self) -> list[float]:
        return list(self.by_repeat.values())

    @property
    def summed_up(self) -> Summary:
        return self.summary or plain(self.values)

    @property
    def mean(self) -> float:
        return self.summed_up.mean if self.by_repeat else math.nan

    @property
    def interval(self) -> Interval | None:
        """The 95% interval of the mean. One repeat has none."""
        return self.summed_up.interval if self.by_repeat else None

    @property
    def quartiles(self) -> list[float]:
        return [float(one) for one in np.percentile(self.values, (25, 50, 75))]

    @property
    def outliers(self) -> list[float]:
        """The values that lie beyond Tukey's fences, and so beyond the whiskers of a box."""
        low, _, high = self.quartiles
        return [value for value in self.values if max(low - value, value - high) > 1.5 * (high - low)]

    def _counts(self, edges: list[float]) -> Any:
        """By repeat and bin."""
        if not self.histograms:
            return np.array([np.histogram(self.values, edges)[0]])
        return np.array([np.histogram(list(one), edges, weights=list(one.values()))[0] for one in self.histograms])

    def shares(self, edges: list[float]) -> list[float]:
        """Returns the percentage in each bin: of the operations if the cell has them, and otherwise of the repeats."""
        counts = self._counts(edges).sum(axis=0)
        return [100 * float(count) / int(counts.sum()) for count in counts]

    def intervals_of_shares(self, edges: list[float]) -> list[Interval]:
        """Returns the 95% interval of each bin's percentage of the operations. With one repeat, it returns none."""
        if len(self.histograms) < 2:
            return []
        counts = self._counts(edges)
        ends = (interval_of_share(inside, counts.sum(axis=1)) for inside in counts.T)
        return [Interval(100 * low, 100 * high, even=False) for low, high in ends]


@dataclass
class Curve:
    label: str
    series: str
    direction: str
    style: Style
    points: dict[Any, Point] = field(default_factory=dict)
    cells: dict[Any, Cell] = field(default_factory=dict)
    is_baseline: bool = False
    # What is laid over it: published values, or another run's.
    beside: dict[Any, Cell] = field(default_factory=dict)
    # Where a metric is the figure's x, its value at each point.
    across: dict[Any, Cell] = field(default_factory=dict)
    # The figure's own, or its half round trip if the series has only that.
    metric: str = ""
    # The series as its suite names it, and the keys by which this copy of it differs.
    base: str = ""
    varied: Collection[str] = ()
    # Of a bandwidth: the ceiling that bounds each point or else its lowest, and the bound with its percentage.
    ceilings: dict[Any, float] = field(default_factory=dict)
    bounds: dict[Any, tuple[str, float | None]] = field(default_factory=dict)

    @property
    def conditions(self) -> list[Conditions]:
        return [one for cell in self.cells.values() for one in cell.conditions]

    @property
    def empty(self) -> bool:
        return all(cell.gap for cell in self.cells.values())


@dataclass
class Figure:
    suite: str
    number: int
    name: str
    title: str
    kind: str
    sweep: str
    metric: str
    meaning: Meaning
    x_name: str
    xs: list[Any]
    curves: list[Curve]
    # The metric along the x axis, if one stands in place of the sweep's values.
    across: Meaning | None = None
    note: str = ""
    beside_label: str = ""
    # Goes wherever the chart goes.
    beside_note: str = ""

    @property
    def quantity(self) -> str:
        return formatting.quantity_of(self.meaning)

    @property
    def id(self) -> str:
        return formatting.slug(f"{self.suite}-{self.number:02}")

    @property
    def emulated(self) -> bool:
        return any(is_emulated(one) for curve in self.curves for one in curve.conditions)

    @property
    def empty(self) -> bool:
        return all(curve.empty for curve in self.curves)

    @property
    def cells(self) -> list[Cell]:
        """Its own, and those that are laid over them."""
        return [cell for curve in self.curves for cell in (*curve.cells.values(), *curve.beside.values())]

    @property
    def counted(self) -> str:
        """What its histogram counts."""
        return "operations" if self.metric == LATENCIES else "repeats"

    def place(self, x: Any) -> str:
        return formatting.place(self.x_name, x)

    def bin_edges(self, bins: int) -> list[float]:
        values = [value for cell in self.cells for value in set().union(*cell.histograms) or cell.values]
        least, most = 0.99 * min(values), 1.01 * max(values) or 1
        spacing = np.geomspace if self.metric == LATENCIES and least else np.linspace
        return [float(edge) for edge in spacing(least, most, bins + 1)]


class RoundsPanel(NamedTuple):
    """The rates of a procedure's rounds on their way to steady state."""

    label: str
    verdict: str
    style: Style
    rates: list[float]
    # The first and the last round of the window, the band that its rates may fill, and the ends of its fitted line.
    window: tuple[list[int], list[float], list[float]] | None


class Rounds(NamedTuple):
    title: str
    quantity: str
    panels: list[RoundsPanel]
    emulated: bool


class Trace(NamedTuple):
    """One series' way through the steps of a replay. A step without I/O has NaN as its response time."""

    label: str
    style: Style
    iops: list[float]
    usec: list[float]
    depth: list[float]


class OverTime(NamedTuple):
    title: str
    # When each step begins and the last one ends, in seconds, and the depth that each asks for.
    edges: list[float]
    asked: list[int]
    traces: list[Trace]
    emulated: bool


class Effects(NamedTuple):
    """What each factor does to one metric of one point."""

    title: str
    quantity: str
    # Each factor with its effect and the ends of that one's interval, in percent, and its verdict.
    factors: list[tuple[str, float, float, float, str]]
    # Within this many percent, an effect is not worth having.
    margin: float
    emulated: bool


class Spark(NamedTuple):
    """A small plot of a rate during one measurement. Times and rates are shares of the greatest."""

    label: str
    corners: list[tuple[float, float]]
    # The start and the end of the measured time.
    window: list[float]


class Shown(NamedTuple):
    """A cell of a table."""

    text: str
    detail: str = ""
    marks: str = ""
    gap: bool = False

    def plus(self, detail: str) -> "Shown":
        return self if self.gap else self._replace(detail=f"{self.detail} {detail}".strip())


class Row(NamedTuple):
    label: str
    detail: str
    color: str
    cells: list[Shown]
    beside: bool = False


class Table(NamedTuple):
    corner: str
    columns: list[str]
    rows: list[Row]


class Listing(NamedTuple):
    """The commands and job files of one series and sweep."""

    number: int
    title: str
    # The x values, in the order of the alternatives in braces.
    order: str
    files: dict[str, str]


@dataclass(eq=False)
class Section:
    """A heading with a chart and tables under it: a suite's figure, a derived table, or a procedure's evidence."""

    suite: str
    title: str
    tables: list[Table]
    note: str = ""
    chart: Figure | Rounds | OverTime | Effects | None = None
    listings: Sequence[Listing] = ()
    # Its anchor, and the name of its chart's file.
    id: str = ""
    # Only a suite's figure has the rest. Its name is as in "Figure 4".
    name: str = ""
    caution: str = ""
    cpu_tables: Sequence[Table] = ()
