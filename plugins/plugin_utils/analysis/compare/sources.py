"""A source of samples is a run or a file. This reads the rows of our own runs, whose meaning is known."""

import functools
import math
import re
from dataclasses import dataclass, field
from typing import Any

from ....module_utils.base.problem import Problem
from ...inputs import variables
from ...inputs.csv_files import CsvRow
from ...model.metrics import CPU_METRICS, FROM_ISSUE, SAMPLED, samples_needed
from ...results.columns import COLUMNS
from ...results.entries import entries_of
from ...results.folder import FAILED, MEASURED, RunFolder
from ...results.table import rows_of
from ...results.tidy import SampleTable
from ...states.registry import SWITCHED
from ...tools.registry import MEANINGS, TOOLS
from .. import formatting

# Where a row keeps its offered rate. A column of a file has no capitals.
OFFERED = "Offered"
# All that tools report beside their main metrics. A metric that a suite defines is a main one.
SIDE_METRICS = {name for name, meaning in MEANINGS.items() if not meaning.main} - {*CPU_METRICS, f"{FROM_ISSUE}lat_avg"}
# The rounds on the way to steady state are evidence, and not results.
ROUNDS = ("round", "pass")
OWN_METRICS = {name for name, tool in TOOLS.items() if not tool.meanings}


@dataclass(eq=False)
class Source:
    name: str
    folder: RunFolder | None
    # Whether it has the columns of results.csv, whose meaning is known.
    ours: bool
    # The points of a run that failed or are left in some repeat, and whether another repeat has a number.
    failed: dict[str, bool] = field(default_factory=dict)
    # The places of the percentiles that are left out for having too few operations.
    thin: set[tuple[str, ...]] = field(default_factory=set)


@functools.cache
def folded(cell: str) -> str:
    """Neither letter case nor a spreadsheet's 1.0 for 1 tells keys apart."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", cell.casefold())


def of_run(folder: RunFolder, name: str) -> tuple[Source, SampleTable]:
    entries = entries_of(folder)
    rows = [
        {column: _text(row.get(column)) for column in (*COLUMNS, "boot", *SWITCHED)} | {"value": row["value"]}
        for row in rows_of(folder, entries)
    ]
    if not rows:
        raise Problem(f"The run {folder.path} has no measured point.")
    lacking = [entry for entry in entries if entry.result["status"] != MEASURED]
    damaged = [entry for entry in lacking if entry.result.get("gap") == "damaged"]
    notes = [
        f"{formatting.point_name(one.point)} ({one.point['id']}), repeat {one.repeat}: {one.result['cause']}"
        for one in damaged
    ]
    notes += [f"{len(lacking)} of its {len(entries)} planned measurements have no number."] if lacking else []
    measured = {(one.pair, one.point["id"]) for one in entries if one.result["status"] == MEASURED}
    failed = {
        f"{formatting.point_name(one.point)}, on {one.pair}": (one.pair, one.point["id"]) in measured
        for one in lacking
        if one.result["status"] == FAILED
    }
    return Source(name, folder, True, failed), SampleTable(rows, [f"{folder.path.name}: {note}" for note in notes])


def lacking_repeats(rows: list[CsvRow]) -> dict[str, bool]:
    """In results.csv, a point that failed shows only by the repeats that it lacks."""
    of_runs: dict[str, set[str]] = {}
    of_points: dict[tuple[str, str], set[str]] = {}
    for row in (row for row in rows if row["x_name"] not in ROUNDS):
        point = f"{row['series']}, {row['x_name']} {row['x']}, on {row['pair']}"
        of_runs.setdefault(row["run"], set()).add(row["repeat"])
        of_points.setdefault((row["run"], point), set()).add(row["repeat"])
    return {point: True for (run, point), repeats in of_points.items() if repeats != of_runs[run]}


def _text(cell: Any) -> str:
    return str(cell).lower() if isinstance(cell, bool) else variables.text(cell)


def place_of(row: CsvRow) -> tuple[str, ...]:
    """Returns what a row of ours is about, in terms that are the same under every profile."""
    return tuple(folded(row[name]) for name in ("sweep", "x", "part", "direction", "metric"))


def _measurement(row: CsvRow) -> tuple[str, ...]:
    return row["run"], row["pair"], row["point"], row["part"], row["direction"]


def with_offered_rates(rows: list[CsvRow]) -> list[CsvRow]:
    rates = {(_measurement(row), row["repeat"]): row["value"] for row in rows if row["metric"] == "iops_offered"}
    return [row | {OFFERED: rates.get((_measurement(row), row["repeat"]), 0)} for row in rows] if rates else rows


def default_metrics_only(rows: list[CsvRow]) -> tuple[list[CsvRow], list[CsvRow]]:
    """Returns a run's main metrics with its sound percentiles, and the percentiles of too few operations."""
    fewest: dict[tuple[str, ...], float] = {}
    for row in rows:
        if row["metric"] == "samples":
            fewest[_measurement(row)] = min(row["value"], fewest.get(_measurement(row), math.inf))
    rows = [row for row in rows if row["x_name"] not in ROUNDS]
    wanted = [
        row
        for row in rows
        if row["metric"] not in SIDE_METRICS
        or samples_needed(row["metric"])
        or (row["tool"] in OWN_METRICS and row["metric"] not in SAMPLED)
    ]
    kept, thin = list[CsvRow](), list[CsvRow]()
    for row in wanted:
        is_sound = row["tool"] in OWN_METRICS or fewest.get(_measurement(row), 0) >= samples_needed(row["metric"])
        (kept if is_sound else thin).append(row)
    return kept, thin
