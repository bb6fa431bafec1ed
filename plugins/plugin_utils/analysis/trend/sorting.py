"""Sorts samples into runs and tracks."""

import statistics
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase
from itertools import chain, groupby

from ....module_utils.base.problem import Problem
from ...model.grouping import grouped
from ...model.metrics import FROM_ISSUE, TOTAL
from ...results.sample_columns import NOT_KEYS
from ...results.shelf import started
from ...results.tidy import Reading
from .. import formatting
from ..compare.samples import Samples
from ..compare.sources import SampleRow, Source, folded, mean_of, meaning_of, place_in_words
from .order import by_dates, by_numbers, moment
from .tracks import Track, Visit, followed, in_order

# The columns of ours that tell tracks apart, and those that also say what a track is of.
IDENTITY = ("pair", "point", "direction")
OUR_KEYS = (*IDENTITY, "suite", "series", "sweep", "x_name", "x")
NO_DATES = "The runs have no dates such as 2027-01-31, so they are taken in the order {}."
Runs = dict[str, list[SampleRow]]


def is_followed(metric: str, source: Source, reading: Reading) -> bool:
    """Unless the user names metrics, those of a user's file are all followed, and the main ones of ours."""
    if reading.metrics:
        return reading.names(metric)
    meaning = source.meanings.get(metric.removeprefix(FROM_ISSUE))
    return not (source.ours and meaning) or meaning.main


def is_wanted(row: SampleRow, reading: Reading, series: list[str]) -> bool:
    """`series` are the names or patterns in testbed_series."""
    cells = row.cells
    if row.source.ours and (cells["part"] or (cells.get("duplicate") == "true" and not series)):
        return False
    patterns = (pattern + order for pattern in series for order in ("", "-seq", "-rand"))
    is_chosen = not series or any(fnmatchcase(row.base, pattern) for pattern in patterns)
    return is_chosen and is_followed(cells["metric"], row.source, reading)


def _whole(row: SampleRow) -> tuple[str, ...]:
    return row.cells["pair"], row.cells["point"], row.cells["metric"]


def _totals_for_mixes(rows: list[SampleRow]) -> list[SampleRow]:
    """Leaves out the directions of whatever has a total."""
    totals = {(row.run, _whole(row)) for row in rows if row.source.ours and row.cells["direction"] == TOTAL}
    return [
        row
        for row in rows
        if not row.source.ours or row.cells["direction"] == TOTAL or (row.run, _whole(row)) not in totals
    ]


def _by_run(rows: Iterable[SampleRow], by: str) -> Runs:
    """A label in testbed_samples takes the place of the cell `run`, and may stand for several runs."""
    return grouped(rows, lambda row: row.run if by == "run" and folded(row.cells[by]) != row.run else row.cells[by])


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


def _column_of_runs(rows: list[SampleRow], columns: list[str], by: str) -> str:
    """A file without the column `run` may have one of dates in its place."""
    if by != "run" or len(_by_run(rows, by)) > 1:
        return by
    cells = {name: {row.cells.get(name, ""): row.cells.get(name, "") for row in rows} for name in columns}
    return next((name for name in columns if len(cells[name]) > 1 and by_dates(cells[name])), by)


def _visit(run: str, rows: list[SampleRow], facts: list[str]) -> Visit:
    cells, source = rows[0].cells, rows[0].source
    start: datetime | None
    if source.folder:
        start, note = started(source.folder), source.folder.manifest["settings"].get("note", "")
    else:
        stamps = [cells.get("started", "")] if source.ours else [run, *(cells.get(name, "") for name in facts)]
        start, note = next(filter(None, map(moment, stamps)), None), cells.get("note", "")
    testbed = source.testbeds.get(cells.get("pair", "")) or {
        name: value
        for name in facts
        if (value := formatting.distinct(row.cells.get(name, "") for row in rows)) and not moment(cells.get(name, ""))
    }
    # A share of the peak is another rate in each run, which may be all that moved the latency.
    if rows[0].offered:
        testbed = testbed | {"The offered rate": f"{statistics.fmean(row.offered for row in rows):,.0f} a second"}
    return Visit(run, start, note, any(row.emulated for row in rows), testbed)


def _place(row: SampleRow, keys: list[str], directions: Counter[tuple[str, ...]]) -> tuple[str, dict[str, str]]:
    """Returns what a track is of, in words and as cells of trend.csv."""
    cells = row.cells
    if not row.source.ours:
        place = ", ".join(f"{name}={cells[name]}" for name in keys if cells.get(name))
        return place, {"series": place}
    words = [cells["series"], cells["sweep"], place_in_words(cells["x_name"], cells["x"])]
    if directions[_whole(row)] > 1:
        words.append(cells["direction"])
    return f"{', '.join(words)}, on {cells['pair']}", {name: cells[name] for name in OUR_KEYS}


def _track(rows: list[SampleRow], place: str, cells: dict[str, str], facts: list[str], by: str) -> Track:
    metric, meaning, runs = rows[0].cells["metric"], meaning_of(rows), _by_run(rows, by)
    label = formatting.capital(meaning.label) if metric in rows[0].source.meanings else metric
    visits = in_order(_visit(run, some, facts) for run, some in runs.items())
    values = [mean_of(runs[visit.run]) for visit in visits]
    return Track(": ".join(filter(None, [label, place])), {**cells, "metric": metric}, meaning, visits, values)


def _nothing_to_follow(samples: Samples, by: str, others: list[str], notes: list[str]) -> Problem:
    if all(row.source.folder for row in samples.rows):
        return Problem(
            " ".join(["No point has these metrics in two of the runs.", *notes]),
            "Give runs of the same hosts, suites and profile in testbed_samples, and check trend_metrics and "
            "testbed_series.",
        )
    return Problem(
        " ".join([f"No metric has the same keys under two values of the column {by}.", *notes]),
        "Name the column that tells the runs apart in testbed_compare_by, and columns that are no keys in "
        f"compare_ignore. The other columns are: {', '.join(others) or 'none'}.",
    )


def tracks_of(samples: Samples, series: list[str]) -> tuple[list[Track], list[str]]:
    """Also returns a sentence for all that is left out or assumed. Points of ours are the same if their ids are."""
    by, ignored, columns, notes = samples.reading.by, samples.reading.ignored, samples.columns("follow"), samples.notes
    rows = _totals_for_mixes(
        [row for row in samples.rows if row.cells.get(by) and is_wanted(row, samples.reading, series)]
    )
    if series and samples.rows and not rows:
        raise Problem("No sample is of a series in testbed_series.", "Give names from the column series, or none.")
    if blank := sum(not row.cells.get(by) for row in samples.rows):
        notes.append(f"{blank} samples have no {by}, and are left out.")
    if not any(row.source.ours for row in rows):
        by = _column_of_runs(rows, [name for name in columns if name not in ignored], by)
    others = [name for name in columns if name not in (*NOT_KEYS, by)]
    runs, assumed = _oldest_first(_by_run(rows, by), others)
    if all(row.source.ours for row in rows):
        keys = [name for name in (OUR_KEYS if "point" in (by, *ignored) else IDENTITY) if name not in (by, *ignored)]
        facts = ["kernel", *ignored]
    else:
        facts = [*_labels(runs, others), *ignored]
        keys = [name for name in others if name not in facts]
    groups = grouped(chain(*runs.values()), lambda row: tuple(row.cells.get(name, "") for name in (*keys, "metric")))
    directions = Counter(_whole(some[0]) for some in groups.values() if some[0].source.ours)
    tracks = followed(_track(some, *_place(some[0], keys, directions), facts, by) for some in groups.values())
    if not tracks:
        raise _nothing_to_follow(samples, by, others, notes)
    is_dated = all(visit.started for track in tracks for visit in track.visits)
    return tracks, notes if is_dated else [*notes, *assumed]
