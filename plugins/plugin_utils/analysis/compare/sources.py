"""A source is a run or a CSV file. Both become the same rows, which the comparison and the trend read."""

import functools
import math
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ...inputs.csv_files import CsvRow
from ...model.emulation import is_emulated
from ...model.grouping import grouped
from ...model.metrics import CPU_METRICS, FROM_ISSUE, SAMPLED, Meaning, samples_needed
from ...results import upgrade
from ...results.columns import COLUMNS
from ...results.directions import SHIPPED, TOOLS_WITHOUT_METRICS, which_is_better
from ...results.folder import MEASURED, NOT_RUN, RunFolder
from ...results.measurements import measurements_of
from ...results.samples import rows_of, samples_of
from ...results.tidy import SampleTable
from ...states.registry import SWITCHED
from ...states.variants import VARIANT
from .. import formatting

# The columns of a run that can be compared by, or that tell how two sides differ.
RUN_COLUMNS = (*(name for name in COLUMNS if name != "value"), "boot", "combined", *SWITCHED)
TEMPORARY = tuple(name for name, kind in SWITCHED.items() if kind.temporary)
# These are compared by default, although they are no main metrics.
ALSO_COMPARED = (*CPU_METRICS, f"{FROM_ISSUE}lat_avg")
# The rounds on the way to steady state are evidence, and not results.
ROUNDS = ("round", "pass")
# Beside its cells, a row of ours has its offered rate, and the base and the varied keys of its series. These cannot be
# taken for columns, which have no capitals.
OFFERED, SERIES = "Offered", "Series"


@dataclass(eq=False)
class Source:
    name: str
    folder: RunFolder | None = None
    # Whether it has the columns of results.csv, whose meaning is known.
    ours: bool = False
    # The points of a run that failed or are left in some repeat, and whether another repeat has a number.
    failed: dict[str, bool] = field(default_factory=dict)
    # The places of the percentiles that are left out for having too few operations.
    thin: set[tuple[str, ...]] = field(default_factory=set)
    # By pair, the facts that a trend names if they change.
    testbeds: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def meanings(self) -> Mapping[str, Meaning]:
        return self.folder.meanings if self.folder else SHIPPED


class SampleRow(NamedTuple):
    # By column, as text.
    cells: dict[str, str]
    value: float
    source: Source
    # The run that it is from. The cell `run` may hold a side's label instead.
    run: str = ""
    # The operations a second that were offered, if the load was held to a rate.
    offered: float = 0
    # Its series, as the suite names it.
    base: str = ""

    @property
    def emulated(self) -> bool:
        return is_emulated(self.cells)


@functools.cache
def folded(cell: str) -> str:
    """Neither letter case nor a spreadsheet's 1.0 for 1 tells keys apart."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", cell.casefold())


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else sys.intern(str(cell))


def place_of(row: CsvRow) -> tuple[str, ...]:
    """Returns what a row of ours is about, in terms that are the same under every profile."""
    return tuple(folded(row[name]) for name in ("sweep", "x", "part", "direction", "metric"))


def place_in_words(x_name: str, x: str) -> str:
    return formatting.place(x_name, int(x) if x.isdecimal() else x)


def series_without(key: str, base: str, varied: Mapping[str, str]) -> str:
    """Returns the name that the copies of a series share which differ only in this key."""
    return base + "".join(f"@{name}={value}" for name, value in varied.items() if name != key)


def _load(row: CsvRow) -> tuple[str, ...]:
    return row["run"], row["pair"], row["point"], row["part"], row["direction"]


def as_in_a_file(row: dict[str, Any], columns: Iterable[str] = RUN_COLUMNS) -> CsvRow:
    """Returns a row of a run's samples as its results.csv would be read."""
    cells = {name: cell if type(cell := row.get(name, "")) is str else _text(cell) for name in columns}
    return {**cells, "value": row["value"], SERIES: (row["base"], row["varied"])}


def with_offered_rates(rows: list[CsvRow]) -> list[CsvRow]:
    rates = {(_load(row), row["repeat"]): row["value"] for row in rows if row["metric"] == "iops_offered"}
    for row in rows if rates else ():
        row[OFFERED] = rates.get((_load(row), row["repeat"]), 0)
    return rows


def of_run(folder: RunFolder, name: str) -> tuple[Source, SampleTable]:
    planned = measurements_of(folder)
    rows = with_offered_rates([as_in_a_file(row) for sample in samples_of(folder, planned) for row in rows_of(sample)])
    if not rows:
        raise Problem(f"The run {folder.path} has no measured point.")
    lacking = [one for one in planned if one.status != MEASURED]
    notes = [
        f"{formatting.point_name(one.point)} ({one.point['id']}), repeat {one.repeat}: {one.result['cause']}"
        for one in lacking
        if one.is_damaged
    ]
    if lacking:
        notes.append(f"{len(lacking)} of its {len(planned)} planned measurements have no number.")
    measured = {(one.pair, one.point["id"]) for one in planned if one.status == MEASURED}
    failed = {
        f"{formatting.point_name(one.point)}, on {one.pair}": (one.pair, one.point["id"]) in measured
        for one in lacking
        if one.status != NOT_RUN
    }
    return Source(name, folder, True, failed), SampleTable(rows, [f"{folder.path.name}: {note}" for note in notes])


def of_file(table: SampleTable, name: str) -> tuple[Source, SampleTable]:
    """In results.csv, a point that failed shows only by the repeats that it lacks."""
    if not set(table.rows[0]) >= set(COLUMNS):
        return Source(name), table
    failed: dict[str, bool] = {}
    for rows in grouped((row for row in table.rows if row["x_name"] not in ROUNDS), lambda row: row["run"]).values():
        points = grouped(rows, lambda row: f"{row['series']}, {row['x_name']} {row['x']}, on {row['pair']}")
        repeats = {row["repeat"] for row in rows}
        failed |= {point: True for point, some in points.items() if {row["repeat"] for row in some} != repeats}
    for row in table.rows:
        row[SERIES] = upgrade.split_series(row["series"])
    return Source(name, None, True, failed), table._replace(rows=with_offered_rates(upgrade.rows(table.rows)))


def default_metrics_only(source: Source, rows: list[CsvRow]) -> list[CsvRow]:
    """Returns the main metrics of a source of ours with its sound percentiles, and notes the thin ones in it."""
    fewest: dict[tuple[str, ...], float] = {}
    for row in (row for row in rows if row["metric"] == "samples"):
        fewest[_load(row)] = min(row["value"], fewest.get(_load(row), math.inf))
    others = {name for name, meaning in {**source.meanings, **SHIPPED}.items() if not meaning.main} - {*ALSO_COMPARED}
    kept = []
    for row in (row for row in rows if row["x_name"] not in ROUNDS):
        metric, needed = row["metric"], samples_needed(row["metric"])
        # A metric that a suite defines is a main one, whatever its name.
        is_own = row["tool"] in TOOLS_WITHOUT_METRICS and metric not in SAMPLED
        if not is_own and fewest.get(_load(row), 0) < needed:
            source.thin.add(place_of(row))
        elif is_own or needed or metric not in others:
            kept.append(row)
    return kept


def sample_row(cells: CsvRow, source: Source, label: str = "", by: str = "") -> SampleRow:
    """Uses up a row. The copies that variants or testbed_vary made of a series share a name if compared `by` that."""
    value, offered = cells.pop("value"), cells.pop(OFFERED, 0)
    base, varied = cells.pop(SERIES, (cells.get("series", ""), {}))
    if by in varied and by in (VARIANT, *TEMPORARY):
        cells["series"] = series_without(by, base, varied)
    run = (not source.folder and cells.get("run")) or source.name
    cells["run"] = label or run
    return SampleRow(cells, value, source, f"{source.name}: {run}" if label else folded(run), offered, base)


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
