"""Turns the samples of CSV files, as the comparison reads them, into tracks."""

import statistics
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ....module_utils.base.problem import Problem
from ...inputs.choices import unknown
from ...model.emulation import is_emulated
from ...model.metrics import FROM_ISSUE, Meaning
from ...results.directions import which_is_better
from ...results.sample_columns import NOT_KEYS
from ...results.shelf import started
from ...tools.registry import MEANINGS
from .. import formatting
from ..compare.samples import Sample, Samples, unit_of
from ..compare.sources import folded
from .order import by_dates, by_numbers, moment
from .tracks import OFFERED_RATE, Track, Visit, followed, in_order, is_chosen

# In results.csv, the other columns follow from these.
OUR_KEYS = ("pair", "point", "suite", "series", "sweep", "x_name", "x", "direction")
NO_DATES = "The runs have no dates such as 2027-01-31, so they are taken in the order {}."
Runs = dict[str, list[Sample]]


class Choices(NamedTuple):
    # The column that names the run.
    by: str
    ignored: list[str]
    metrics: list[str]
    series: list[str]


def _by_run(rows: Iterable[Sample], by: str) -> Runs:
    runs: Runs = {}
    for row in rows:
        # A label in testbed_samples takes the place of the cell `run`, and may stand for several runs.
        is_labelled = by == "run" and folded(row.cells[by]) != row.run
        runs.setdefault(row.run if is_labelled else row.cells[by], []).append(row)
    return runs


def _is_wanted(row: Sample, choices: Choices) -> bool:
    """Of results.csv, it takes what is followed in a run's folder."""
    cells = row.cells
    if row.source.ours:
        metric = cells["metric"].removeprefix(FROM_ISSUE)
        is_main = metric not in MEANINGS or MEANINGS[metric].main
        if cells["part"] or (cells.get("duplicate") == "true" and not choices.series):
            return False
        if not (choices.metrics or is_main):
            return False
    return is_chosen(cells.get("series", ""), choices.series)


def _of_each_run(runs: Runs, columns: list[str]) -> dict[str, dict[str, str]]:
    """Returns the columns that have one value in each run, with those values."""
    found = {name: {run: {row.cells.get(name, "") for row in rows} for run, rows in runs.items()} for name in columns}
    return {
        name: {run: min(values) for run, values in cells.items()}
        for name, cells in found.items()
        if all(len(values) == 1 for values in cells.values())
    }


def _labels(runs: Runs, columns: list[str]) -> list[str]:
    """The columns that describe a run, such as a commit or a kernel. They change between runs, and never back."""
    spells = {name: [value for value, _ in groupby(own.values())] for name, own in _of_each_run(runs, columns).items()}
    return [name for name, values in spells.items() if len(values) == len(set(values)) > 1]


def _oldest_first(runs: Runs, columns: list[str]) -> tuple[Runs, list[str]]:
    """Also returns a sentence if the order is an assumption."""
    names = {run: run for run in runs}
    order, notes = next(filter(None, map(by_dates, (names, *_of_each_run(runs, columns).values()))), []), []
    if not order:
        order = by_numbers(list(runs))
        notes = [NO_DATES.format("of the numbers in their names" if order else "in which they are given")]
    return {run: runs[run] for run in order or runs}, notes


def _column_of_runs(rows: list[Sample], columns: list[str], by: str) -> str:
    """A file without the column `run` may have one of dates in its place."""
    if by != "run" or len(_by_run(rows, by)) > 1:
        return by
    cells = {name: {row.cells.get(name, ""): row.cells.get(name, "") for row in rows} for name in columns}
    return next((name for name in columns if len(cells[name]) > 1 and by_dates(cells[name])), by)


def _visit(run: str, rows: list[Sample], facts: list[str]) -> Visit:
    cells, folder = rows[0].cells, rows[0].source.folder
    stamps = [cells.get("started", "")] if rows[0].source.ours else [run, *(cells.get(name, "") for name in facts)]
    testbed = {name: formatting.distinct(row.cells.get(name, "") for row in rows) for name in facts}
    if rows[0].offered:
        testbed[OFFERED_RATE] = f"{statistics.fmean(row.offered for row in rows):,.0f} a second"
    return Visit(
        run,
        started(folder) if folder else next(filter(None, map(moment, stamps)), None),
        cells.get("note", ""),
        any(is_emulated(row.cells) for row in rows),
        {name: value for name, value in testbed.items() if value and not moment(cells.get(name, ""))},
    )


def _track(rows: list[Sample], keys: list[str], facts: list[str], by: str) -> Track:
    cells, metric, unit = rows[0].cells, rows[0].cells["metric"], unit_of(rows)
    label = MEANINGS[metric].label if metric in MEANINGS else metric
    if rows[0].source.ours:
        x = int(cells["x"]) if cells["x"].isdecimal() else cells["x"]
        where = [cells["series"], cells["sweep"], formatting.place(cells["x_name"], x), cells["direction"]]
        place, shown = f"{', '.join(where)}, on {cells['pair']}", {name: cells[name] for name in OUR_KEYS}
    else:
        place = ", ".join(f"{name}={cells[name]}" for name in keys if cells.get(name))
        shown = {"series": place}
    runs = _by_run(rows, by)
    visits = in_order(_visit(run, some, facts) for run, some in runs.items())
    return Track(
        ": ".join(filter(None, [formatting.capital(label) if metric in MEANINGS else label, place])),
        {**shown, "metric": metric},
        Meaning(label, unit, which_is_better(metric, unit, {})),
        visits,
        [statistics.fmean(row.value for row in runs[visit.run]) for visit in visits],
    )


def tracks_of(samples: Samples, choices: Choices) -> tuple[list[Track], list[str]]:
    """Also returns a sentence for all that is left out or assumed."""
    by, notes = choices.by, list(samples.notes)
    columns = list(dict.fromkeys(name for row in samples.rows for name in row.cells))
    for name in (by, *choices.ignored):
        if name not in columns or name in ("metric", "unit"):
            raise unknown("column to follow or to ignore named", name, set(columns) - {"metric", "unit"})
    rows = [row for row in samples.rows if row.cells.get(by) and _is_wanted(row, choices)]
    if choices.series and not rows:
        raise Problem("No sample is of a series in testbed_series.", "Give names from the column series, or none.")
    if blank := sum(not row.cells.get(by) for row in samples.rows):
        notes.append(f"{blank} samples have no {by}, and are left out.")
    if not any(row.source.ours for row in rows):
        by = _column_of_runs(rows, [name for name in columns if name not in choices.ignored], by)
    others = [name for name in columns if name not in (*NOT_KEYS, by)]
    runs, assumed = _oldest_first(_by_run(rows, by), others)
    if all(row.source.ours for row in rows):
        keys, facts = [name for name in OUR_KEYS if name not in (by, *choices.ignored)], ["kernel", *choices.ignored]
    else:
        facts = [*_labels(runs, others), *choices.ignored]
        keys = [name for name in others if name not in facts]
    groups: dict[tuple[str, ...], list[Sample]] = {}
    for row in (row for some in runs.values() for row in some):
        groups.setdefault(tuple(row.cells.get(name, "") for name in (*keys, "metric")), []).append(row)
    tracks = followed(_track(some, keys, facts, by) for some in groups.values())
    if not tracks:
        raise Problem(
            " ".join([f"No metric has the same keys under two values of the column {by}.", *notes]),
            "Name the column that tells the runs apart in testbed_compare_by, and columns that are no keys in "
            f"compare_ignore. The other columns are: {', '.join(others) or 'none'}.",
        )
    is_dated = all(visit.started for track in tracks for visit in track.visits)
    return tracks, notes if is_dated else [*notes, *assumed]
