"""A run's two tables: results.csv has each sample, and summary.csv each mean over the repeats."""

import statistics
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ..results import upgrade
from ..results.columns import columns_for
from ..results.csv_writer import as_text
from ..results.files import write_whole
from ..results.folder import SUMMARY, TABLE, RunFolder
from ..results.losses import losses_of
from ..results.measurements import Measurement
from ..results.samples import Sample, by_repeats, rows_of, samples_of
from ..stats.means import interval_of_mean

# These columns of results.csv are about one repeat, a part or a further listing, so summary.csv lacks them.
NOT_SUMMED_UP = ("value", "repeat", "started", "boot", "part", "duplicate")


def results_csv(folder: RunFolder, samples: list[Sample]) -> str:
    columns = columns_for(folder.plan["points"])
    by_measurement = (some for _, some in groupby(samples, lambda one: one.measurement))
    # All the rows of one listing stand together.
    listings = (listing for some in by_measurement for listing in zip(*map(rows_of, some), strict=True))
    return as_text(columns, (map(row.get, columns) for listing in listings for row in listing))


def _common(*cells: Any) -> Any:
    """Repeats may differ, as in why they ended. A warning such as few_samples holds if it holds for one."""
    if cells.count(cells[0]) == len(cells):
        return cells[0]
    if any(cell is True for cell in cells):
        return True
    return " or ".join(dict.fromkeys(str(cell) for cell in cells if cell not in (None, "")))


def _summed_up(repeats: list[Sample], columns: list[str]) -> list[Any]:
    values = [one.value for one in repeats]
    low, high = interval_of_mean(values)[:2] if len(values) > 1 else (None, None)
    rows = (map(next(rows_of(one)).get, columns) for one in repeats)
    return [*map(_common, *rows), statistics.fmean(values), low, high, len(values)]


def summary_csv(folder: RunFolder, samples: list[Sample]) -> str:
    """It has a row for each pair, point, direction and metric, under the first suite and sweep that list the point."""
    columns = [name for name in columns_for(folder.plan["points"]) if name not in NOT_SUMMED_UP]
    rows = (_summed_up(some, columns) for some in by_repeats(one for one in samples if not one.part))
    return as_text([*columns, "mean", "low", "high", "repeats"], rows)


def tables_of(folder: RunFolder, measurements: Iterable[Measurement]) -> dict[str, str]:
    """Returns the text of both, by their file's name."""
    samples = samples_of(folder, measurements)
    return {TABLE: results_csv(folder, samples), SUMMARY: summary_csv(folder, samples)}


def write_tables(folder: RunFolder, measurements: Iterable[Measurement]) -> None:
    for name, text in tables_of(folder, measurements).items():
        write_whole(folder.path / name, text)


def add_summary(folder: RunFolder, measurements: list[Measurement]) -> None:
    """Gives summary.csv to a run that has ended without one. Its results.csv stays as it is.

    While results are deleted or damaged it gets none, because the means would not be those of its results.csv.
    """
    is_due = (folder.path / TABLE).exists() and not (folder.path / SUMMARY).exists() and folder.manifest["finished"]
    if is_due and not any(losses_of(folder, measurements)):
        write_whole(folder.path / SUMMARY, summary_csv(folder, samples_of(folder, measurements)))


def has_whole_tables(folder: RunFolder, measurements: Iterable[Measurement]) -> bool:
    """It goes by the number of rows, because a table may be from a release that had fewer columns."""
    stored = {name: (folder.path / name).read_bytes() for name in (TABLE, SUMMARY) if (folder.path / name).is_file()}
    if TABLE in stored and upgrade.is_old_table(stored[TABLE]):
        due = {TABLE: results_csv(folder, [one for one in samples_of(folder, measurements) if not one.combined])}
    else:
        due = tables_of(folder, measurements)
    return all(
        name in stored and stored[name].endswith(b"\n") and stored[name].count(b"\n") == text.count("\n")
        for name, text in due.items()
    )
