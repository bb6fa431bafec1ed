"""A run's two tables: results.csv has each sample, and summary.csv each mean over the repeats."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ..model.grouping import grouped
from ..results import upgrade
from ..results.columns import columns_for
from ..results.csv_writer import as_text
from ..results.files import write_whole
from ..results.folder import SUMMARY, TABLE, RunFolder
from ..results.losses import losses_of
from ..results.measurements import Measurement, of_each_pair
from ..results.samples import Sample, by_repeats, rows_of, samples_of
from .bounds import Bounds
from .measurements import Measurements
from .summaries import Summaries, is_few

# These columns of results.csv are about one repeat, a part or a further listing, so summary.csv lacks them.
NOT_SUMMED_UP = ("value", "repeat", "started", "boot", "part", "duplicate")


def results_csv(folder: RunFolder, samples: list[Sample]) -> str:
    columns = columns_for(folder.plan["points"])
    by_measurement = (some for _, some in groupby(samples, lambda one: one.measurement))
    # All the rows of one listing stand together.
    listings = (listing for some in by_measurement for listing in zip(*map(rows_of, some), strict=True))
    return as_text(columns, (map(row.get, columns) for listing in listings for row in listing))


def _common(*cells: Any) -> Any:
    """Repeats may differ, as in why they ended. A warning such as emulated holds if it holds for one."""
    if cells.count(cells[0]) == len(cells):
        return cells[0]
    if any(cell is True for cell in cells):
        return True
    return " or ".join(dict.fromkeys(str(cell) for cell in cells if cell not in (None, "")))


def _summed_up(repeats: list[Sample], columns: list[str], summaries: Summaries) -> list[Any]:
    metric, summary = repeats[0].metric, summaries.of(repeats)
    rows = (map(next(rows_of(one)).get, columns) for one in repeats)
    cells = dict(zip(columns, map(_common, *rows), strict=True))
    if summary.operations is not None:
        cells["few_samples"] = is_few(metric, summary.operations)
    if summaries.leaves_out(metric, summary.operations):
        return [*cells.values(), None, None, None, len(repeats)]
    low, high = summary.interval[:2] if summary.interval else (None, None)
    return [*cells.values(), summary.mean, low, high, len(repeats)]


def _bound_of(sample: Sample, bounds: Bounds) -> tuple[str | None, float | None]:
    bound = bounds.of(sample.point) if sample.metric in ("bw_avg", "iops") else None
    return (bound.kind, bound.percent) if bound else (None, None)


def summary_csv(folder: RunFolder, measurements: list[Measurement], samples: list[Sample]) -> str:
    """It has a row for each pair, point, direction and metric, under the first suite and sweep that list the point."""
    columns = [name for name in columns_for(folder.plan["points"]) if name not in NOT_SUMMED_UP]
    planned, rows = of_each_pair(measurements), list[list[Any]]()
    for pair, own in grouped(samples, lambda one: one.pair).items():
        data = Measurements(folder, folder.pairs[pair], planned[pair], own)
        bounds, wholes = Bounds(data), by_repeats(one for one in own if not one.part)
        rows += ([*_summed_up(some, columns, data.summaries), *_bound_of(some[0], bounds)] for some in wholes)
    return as_text([*columns, "mean", "low", "high", "repeats", "bound", "of_bound"], rows)


def tables_of(folder: RunFolder, measurements: Iterable[Measurement]) -> dict[str, str]:
    """Returns the text of both, by their file's name."""
    listed = list(measurements)
    samples = samples_of(folder, listed)
    return {TABLE: results_csv(folder, samples), SUMMARY: summary_csv(folder, listed, samples)}


def write_tables(folder: RunFolder, measurements: Iterable[Measurement]) -> None:
    for name, text in tables_of(folder, measurements).items():
        write_whole(folder.path / name, text)


def add_summary(folder: RunFolder, measurements: list[Measurement]) -> None:
    """Gives summary.csv to a run that has ended without one. Its results.csv stays as it is.

    While results are deleted or damaged it gets none, because the means would not be those of its results.csv.
    """
    is_due = (folder.path / TABLE).exists() and not (folder.path / SUMMARY).exists() and folder.manifest["finished"]
    if is_due and not any(losses_of(folder, measurements)):
        write_whole(folder.path / SUMMARY, summary_csv(folder, measurements, samples_of(folder, measurements)))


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
