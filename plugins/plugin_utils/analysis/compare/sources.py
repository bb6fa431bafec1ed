"""A source is a run or a CSV file. Both become the same rows, which the comparison and the trend read."""

import functools
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

from ....module_utils.base.problem import Problem
from ...inputs.csv_files import CsvRow
from ...model.emulation import is_emulated
from ...model.grouping import grouped
from ...model.metrics import CPU_METRICS, FROM_ISSUE, SAMPLED, Meaning, samples_needed
from ...results import upgrade
from ...results.columns import COLUMNS
from ...results.csv_writer import plain
from ...results.directions import SHIPPED, TOOLS_WITHOUT_METRICS, which_is_better
from ...results.folder import MEASURED, NOT_RUN, RunFolder
from ...results.measurements import measurements_of
from ...results.samples import rows_of, samples_of
from ...results.tidy import SampleTable
from ...states.registry import SWITCHED
from ...states.variants import VARIANT
from ...stats.precision import Estimate
from .. import formatting
from ..summaries import Summary
from .sampled_points import SampledPoints, place_in_run, summaries_in_file

# The columns of a run that can be compared by, or that tell how two sides differ.
RUN_COLUMNS = (*(name for name in COLUMNS if name != "value"), "boot", "combined", "pace", "started", *SWITCHED)
TEMPORARY = tuple(name for name, kind in SWITCHED.items() if kind.temporary)
# These are compared by default, although they are no main metrics.
ALSO_COMPARED = (*CPU_METRICS, f"{FROM_ISSUE}lat_avg")
# The rounds on the way to steady state are evidence, and not results.
ROUNDS = ("round", "pass")
# What the metrics of one load share, in all its repeats.
_load = itemgetter("run", "pair", "point", "part", "direction")


@dataclass(eq=False, repr=False)
class Source:
    name: str
    folder: RunFolder | None = None
    # Whether it has the columns of results.csv, whose meaning is known.
    ours: bool = False
    rows: "list[SampleRow]" = field(default_factory=list)
    # The rows of a file that have no value.
    blank: "list[SampleRow]" = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The points of a run that failed or are left in some repeat, and whether another repeat has a number.
    failed: dict[str, bool] = field(default_factory=dict)
    # The places of the percentiles that are left out for having too few operations.
    thin: set[tuple[str, ...]] = field(default_factory=set)
    # By pair, the facts that a trend names if they change.
    testbeds: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def meanings(self) -> Mapping[str, Meaning]:
        return self.folder.meanings if self.folder else SHIPPED


@dataclass(slots=True)
class SampleRow:
    # By column, as text.
    cells: dict[str, str]
    value: float
    source: Source
    # The run that it is from. The cell `run` may hold a side's label instead.
    run: str = ""
    # Its series as the suite names it, and the keys that were varied in this copy of the series.
    base: str = ""
    varied: Mapping[str, str] = field(default_factory=dict)
    # The operations a second that were offered, if the load was held to a rate.
    offered: float = 0
    # If it is the mean of several rows, their values by repeat.
    repeats: Mapping[str, float] = field(default_factory=dict)
    # Of a sampled point, what its run has made of all its repeats.
    summary: Summary | None = None

    @property
    def place(self) -> tuple[str, ...]:
        """What tells a row of ours from the others of its run."""
        return tuple(self.cells[name] for name in ("pair", "point", "repeat", "part", "direction", "metric"))

    @property
    def is_sampled(self) -> bool:
        """Whether its point was repeated until its interval was narrow."""
        return self.source.ours and bool(self.cells.get("pace")) and not self.repeats

    @property
    def measured(self) -> dict[tuple[str, ...], float]:
        """The values that it stands for, by their places."""
        pair, point, repeat, *rest = self.place
        return {(pair, point, one, *rest): value for one, value in (self.repeats or {repeat: self.value}).items()}

    @property
    def emulated(self) -> bool:
        return is_emulated(self.cells)


def estimate_of(rows: list[SampleRow]) -> Estimate | None:
    """Returns the run's own estimate if these are all the repeats of one sampled point, and no others."""
    summary = rows[0].summary
    if not (summary and summary.estimate) or any(row.summary is not summary for row in rows):
        return None
    return summary.estimate if summary.estimate.repeats == len({row.place for row in rows}) else None


def mean_of(rows: list[SampleRow]) -> float:
    """Takes one run's rows of one key. A pooled percentile is not the mean of the repeats' own."""
    estimate = estimate_of(rows)
    return estimate.mean if estimate else statistics.fmean(row.value for row in rows)


@functools.cache
def folded(cell: str) -> str:
    """Neither letter case nor a spreadsheet's 1.0 for 1 tells keys apart."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", cell.casefold())


def place_of(row: CsvRow) -> tuple[str, ...]:
    """Returns what a row of ours is about, in terms that are the same under every profile."""
    return tuple(folded(row[name]) for name in ("sweep", "x", "part", "direction", "metric"))


def place_in_words(x_name: str, x: str) -> str:
    return formatting.place(x_name, int(x) if x.isdecimal() else x)


def series_without(key: str, base: str, varied: Mapping[str, str]) -> str:
    """Returns the name that the copies of a series share which differ only in this key."""
    return base + "".join(f"@{name}={value}" for name, value in varied.items() if name != key)


def _with_offered_rates(rows: list[SampleRow]) -> list[SampleRow]:
    offers = (row for row in rows if row.cells["metric"] == "iops_offered")
    rates = {(_load(row.cells), row.cells["repeat"]): row.value for row in offers}
    for row in rows if rates else ():
        row.offered = rates.get((_load(row.cells), row.cells["repeat"]), 0)
    return rows


def rows_of_run(source: Source, listed: Iterable[dict[str, Any]], columns: Iterable[str]) -> list[SampleRow]:
    """Takes the rows of a run's samples, and gives their cells the text that results.csv has."""
    rows = []
    for row in listed:
        cells = {name: cell if type(cell := row.get(name, "")) is str else sys.intern(plain(cell)) for name in columns}
        rows.append(SampleRow(cells, row["value"], source, folded(source.name), row["base"], row["varied"]))
    return _with_offered_rates(rows)


def add_summaries(source: Source, sampled: SampledPoints) -> None:
    source.rows = [row for row in source.rows if (row.cells["pair"], row.cells["point"]) not in sampled.too_short]
    for row in source.rows:
        row.summary = sampled.summary_of(row.cells)
    source.failed |= dict.fromkeys(sampled.too_short.values(), False)
    source.notes += (f"{source.name}: {note}" for note in sampled.notes)


def of_run(folder: RunFolder, name: str, is_wanted: Callable[[str], bool]) -> Source:
    """It has the rows of all metrics, but summaries only of those that are wanted."""
    planned, source = measurements_of(folder), Source(name, folder, ours=True)
    samples = samples_of(folder, planned)
    source.rows = rows_of_run(source, (row for one in samples for row in rows_of(one)), RUN_COLUMNS)
    add_summaries(source, SampledPoints(folder, planned, samples, is_wanted))
    if not source.rows:
        raise Problem(" ".join([f"The run {folder.path} has no measured point.", *source.notes]))
    lacking = [one for one in planned if one.status != MEASURED]
    measured = {(one.pair, one.point["id"]) for one in planned if one.status == MEASURED}
    for one in lacking:
        point, point_id = formatting.point_name(one.point), one.point["id"]
        if one.is_damaged:
            source.notes.append(f"{name}: {point} ({point_id}), repeat {one.repeat}: {one.result['cause']}")
        if one.status != NOT_RUN:
            source.failed[f"{point}, on {one.pair}"] = (one.pair, point_id) in measured
    if lacking:
        source.notes.append(f"{name}: {len(lacking)} of its {len(planned)} planned measurements have no number.")
    return source


def _row_of_file(source: Source, cells: CsvRow) -> SampleRow:
    series, value = cells.get("series", ""), cells.pop("value")
    base, varied = upgrade.split_series(series) if source.ours else (series, {})
    return SampleRow(cells, value, source, folded(cells.get("run") or source.name), base, varied)


def _failed_in(table: list[CsvRow]) -> Iterator[str]:
    """In results.csv, a point that failed shows only by the repeats that it lacks. A sampled point has any number."""
    fixed = (row for row in table if row["x_name"] not in ROUNDS and not row.get("pace"))
    for rows in grouped(fixed, itemgetter("run")).values():
        points = grouped(rows, lambda row: f"{row['series']}, {row['x_name']} {row['x']}, on {row['pair']}")
        repeats = {row["repeat"] for row in rows}
        yield from (point for point, some in points.items() if {row["repeat"] for row in some} != repeats)


def of_file(table: SampleTable, name: str) -> Source:
    source = Source(name, ours=set(table.rows[0]) >= set(COLUMNS), notes=table.notes)
    source.blank = [_row_of_file(source, row) for row in table.blank]
    if source.ours:
        source.failed = dict.fromkeys(_failed_in(table.rows), True)
        summaries = summaries_in_file(table.rows)
        source.rows = _with_offered_rates([_row_of_file(source, row) for row in upgrade.rows(table.rows)])
        for row in source.rows:
            row.summary = summaries.get((row.cells["run"], *place_in_run(row.cells)))
    else:
        source.rows = [_row_of_file(source, row) for row in table.rows]
    return source


def keep_default_metrics(source: Source) -> None:
    """Keeps the main metrics of a source of ours with its sound percentiles, and notes the thin ones."""
    counts = grouped((row for row in source.rows if row.cells["metric"] == "samples"), lambda row: _load(row.cells))
    fewest = {load: min(row.value for row in rows) for load, rows in counts.items()}
    others = {name for name, meaning in {**source.meanings, **SHIPPED}.items() if not meaning.main} - {*ALSO_COMPARED}
    kept = []
    for row in (row for row in source.rows if row.cells["x_name"] not in ROUNDS):
        metric, needed = row.cells["metric"], samples_needed(row.cells["metric"])
        # A metric that a suite defines is a main one, whatever its name.
        is_own = row.cells["tool"] in TOOLS_WITHOUT_METRICS and metric not in SAMPLED
        operations = (row.summary and row.summary.operations) or fewest.get(_load(row.cells), 0)
        if not is_own and operations < needed:
            source.thin.add(place_of(row.cells))
        elif is_own or needed or metric not in others:
            kept.append(row)
    source.rows = kept
    if source.thin:
        source.notes.append(f"{source.name}: percentiles with fewer than ten operations beyond them are left out.")


def keep_means(source: Source) -> None:
    """Keeps one row for all repeats of a run that counts as one sample, so that many large runs fit in memory."""
    listing = itemgetter("suite", "series", "sweep", "x", "metric")
    source.rows = [
        replace(
            max(rows, key=lambda row: row.emulated),
            value=mean_of(rows),
            offered=statistics.fmean(row.offered for row in rows),
            repeats={row.cells["repeat"]: row.value for row in rows},
            summary=None,
        )
        for rows in grouped(source.rows, lambda row: (_load(row.cells), listing(row.cells))).values()
    ]


def put_on_side(source: Source, label: str = "", by: str = "") -> None:
    """Fills in the cell `run`. The copies that variants or testbed_vary made share a name if compared `by` that."""
    for row in (*source.rows, *source.blank):
        run = (not source.folder and row.cells.get("run")) or source.name
        row.cells["run"] = label or run
        if label:
            row.run = run if run == source.name else f"{source.name}: {run}"
        if by in row.varied and by in (VARIANT, *TEMPORARY):
            row.cells["series"] = series_without(by, row.base, row.varied)


def meaning_of(rows: list[SampleRow]) -> Meaning:
    """Takes rows of one metric. A direction that their runs do not state may be known from its name or its unit."""
    metric = rows[0].cells["metric"]
    units = {row.cells["unit"]: row.source.name for row in rows if row.cells.get("unit")}
    if len(units) > 1:
        where = " and ".join(f"in {unit!r} in {source}" for unit, source in units.items())
        raise Problem(f"{metric} is {where}.", "Convert the values to one unit.")
    unit, blank = next(iter(units), ""), next((row for row in rows if not row.cells.get("unit")), None)
    if unit and blank:
        raise Problem(
            f"{metric} is in {unit!r} in some samples, and has no unit in others, "
            f"as in the run {blank.cells['run']} of {blank.source.name}.",
            "Fill in the unit in every row, or in none.",
        )
    known = (meanings[metric] for row in reversed(rows) if metric in (meanings := row.source.meanings))
    stated = next(known, Meaning(metric, unit, None))
    return stated._replace(unit=unit, better=stated.better or which_is_better(metric, unit))
