"""Turns runs and CSV files into one list of samples."""

import functools
import math
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.base.problem import Problem
from ..inputs import variables
from ..inputs.choices import unknown
from ..inputs.csv_files import CsvRow
from ..model.metrics import CPU_METRICS, SAMPLED, percentile_of, samples_needed
from ..report import formatting
from ..results.columns import COLUMNS
from ..results.entries import entries_of
from ..results.folder import MEASURED, RunFolder
from ..results.locations import find_run
from ..results.table import rows_of
from ..states.registry import SWITCHED
from ..tools.registry import MEANINGS, TOOLS, meanings_of
from .tidy import MOST_ROWS, SampleTable, read_table

# All that tools report beside their main metrics. A metric that a suite defines is a main one.
SIDE_METRICS = {name for name, meaning in MEANINGS.items() if not meaning.main} - set(CPU_METRICS)
OWN_METRICS = {name for name, tool in TOOLS.items() if not tool.meanings}


@dataclass(eq=False)
class Source:
    name: str
    folder: RunFolder | None
    # Whether it has the columns of results.csv, whose meaning is known.
    ours: bool


class Sample(NamedTuple):
    cells: dict[str, str]
    value: float
    source: Source
    # The run that it is from. The cell `run` may hold a side's label instead.
    run: str = ""


class Samples(NamedTuple):
    rows: list[Sample]
    notes: list[str]


def _of_run(folder: RunFolder) -> SampleTable:
    entries = entries_of(folder)
    rows = [
        {column: _text(row.get(column)) for column in (*COLUMNS, "boot", *SWITCHED)} | {"value": row["value"]}
        for row in rows_of(folder, entries)
    ]
    if not rows:
        raise Problem(f"The run {folder.path} has no measured point.", "Resume it, or leave it out of testbed_samples.")
    lacking = [entry for entry in entries if entry.result["status"] != MEASURED]
    damaged = [entry for entry in lacking if entry.result.get("gap") == "damaged"]
    notes = [
        f"{formatting.point_name(one.point)} ({one.point['id']}), repeat {one.repeat}: {one.result['cause']}"
        for one in damaged
    ]
    notes += [f"{len(lacking)} of its {len(entries)} planned measurements have no number."] if lacking else []
    return SampleTable(rows, [f"{folder.path.name}: {note}" for note in notes])


def _text(cell: Any) -> str:
    return str(cell).lower() if isinstance(cell, bool) else variables.text(cell)


def _default_metrics_only(rows: list[CsvRow], metrics: list[str]) -> SampleTable:
    """Keeps a run's main metrics and its sound percentiles, unless the user has chosen metrics."""
    if metrics:
        return SampleTable(rows, [])

    def measurement(row: CsvRow) -> tuple[str, ...]:
        return row["run"], row["pair"], row["point"], row["part"], row["direction"]

    fewest: dict[tuple[str, ...], float] = {}
    for row in rows:
        if row["metric"] == "samples":
            fewest[measurement(row)] = min(row["value"], fewest.get(measurement(row), math.inf))
    # The rounds on the way to steady state are evidence, and not results.
    rows = [row for row in rows if row["x_name"] not in ("round", "pass")]
    wanted = [
        row
        for row in rows
        if row["metric"] not in SIDE_METRICS
        or percentile_of(row["metric"])
        or (row["tool"] in OWN_METRICS and row["metric"] not in SAMPLED)
    ]
    kept = [
        row
        for row in wanted
        if row["tool"] in OWN_METRICS or fewest.get(measurement(row), 0) >= samples_needed(row["metric"])
    ]
    note = "percentiles with fewer than ten operations beyond them are left out."
    return SampleTable(kept, ([note] if len(kept) < len(wanted) else []))


def _locate(given: str, results: Path) -> Path:
    path = Path(given).expanduser()
    return path if path.is_file() else find_run(results, given, "run or file").path


def _listed(given: Any, results: Path) -> list[str]:
    """The name of a run or a file may itself have commas. The longest one that exists is taken."""
    if isinstance(given, list):
        return variables.names(given)
    parts, names = variables.text(given).split(","), []
    while parts:
        joined = (",".join(parts[:end]).strip() for end in range(len(parts), 1, -1))
        name = next(
            (one for one in joined if os.path.lexists(results / Path(one).expanduser()) or os.path.lexists(one)),
            parts[0],
        )
        names.append(name)
        del parts[: name.count(",") + 1]
    return variables.names(names)


def _names(paths: list[Path]) -> list[str]:
    short = [path.stem if path.is_file() else path.resolve().name for path in paths]
    uses = Counter(name.casefold() for name in short)
    return [name if uses[name.casefold()] == 1 else str(path) for name, path in zip(short, paths, strict=True)]


@functools.cache
def folded(cell: str) -> str:
    """Neither letter case nor a spreadsheet's 1.0 for 1 tells keys apart."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", cell.casefold())


def _spell_alike(rows: list[Sample]) -> None:
    """Gives cells that differ only in case one spelling. Units are left alone, because Mb is not MB."""
    spellings: dict[tuple[str, str], str] = {}
    for row in rows:
        for column, cell in row.cells.items():
            if column != "unit":
                row.cells[column] = spellings.setdefault((column, folded(cell)), cell)


def _require_distinct_runs(rows: list[Sample]) -> None:
    first: dict[str, Source] = {}
    for row in (row for row in rows if row.source.ours):
        other = first.setdefault(row.cells["run"], row.source)
        if other is not row.source:
            raise Problem(
                f"{other.name} and {row.source.name} both hold a run named {row.cells['run']!r}.",
                """Name it once. If they are two runs, label them: {"testbed_samples": {"old": ..., "new": ...}}""",
            )


def load_samples(given: Any, results: Path, decimal_mark: str = "auto", metrics: list[str] | None = None) -> Samples:
    """`given` lists runs and files, or maps labels to such lists."""
    labels = given if isinstance(given, dict) else {"": given}
    groups = {str(label): _listed(one, results) for label, one in labels.items()}
    labelled = [(label, _locate(name, results)) for label, names in groups.items() for name in names]
    if not labelled:
        raise Problem(
            "testbed_samples names nothing to compare.", "Give runs or CSV files: -e testbed_samples=before,after"
        )
    paths = [path for _, path in labelled]
    twice = [path for path, uses in Counter(path.resolve() for path in paths).items() if uses > 1]
    if twice:
        raise Problem(f"testbed_samples has {twice[0]} twice, and its samples would count twice.", "Name it once.")

    samples = Samples([], [])
    for (label, path), name in zip(labelled, _names(paths), strict=True):
        folder = RunFolder(path) if path.is_dir() else None
        rows, notes = _of_run(folder) if folder else read_table(path, decimal_mark, metrics or [])
        source = Source(name, folder, ours=set(rows[0]) >= set(COLUMNS))
        if source.ours:
            rows, left_out = _default_metrics_only(rows, metrics or [])
            notes += [f"{name}: {note}" for note in left_out]
        samples.notes.extend(notes)
        for row in rows:
            value = row.pop("value")
            run = (not folder and row.get("run")) or name
            samples.rows.append(
                Sample({**row, "run": label or run}, value, source, f"{name}: {run}" if label else folded(run))
            )
        if len(samples.rows) > MOST_ROWS:
            raise Problem(
                f"With {path}, there are more than {MOST_ROWS:,} samples.",
                "Compare fewer, or choose some with compare_metrics.",
            )
    _spell_alike(samples.rows)
    if "" in groups:
        _require_distinct_runs(samples.rows)
    return samples._replace(rows=_only(samples.rows, metrics)) if metrics else samples


def _only(rows: list[Sample], metrics: list[str]) -> list[Sample]:
    known = {row.cells["metric"].casefold() for row in rows}
    for metric in metrics:
        if metric.casefold() not in known:
            raise unknown("metric", metric, known)
    wanted = set(map(str.casefold, metrics))
    return [row for row in rows if row.cells["metric"].casefold() in wanted]


def declared_directions(samples: Samples) -> dict[str, str]:
    """Whether higher or lower is better, for the metrics that the runs' suites define."""
    folders = (source.folder for source in dict.fromkeys(row.source for row in samples.rows) if source.folder)
    found = (item for folder in folders for item in meanings_of(folder.plan["points"]).items())
    return {name: meaning.better for name, meaning in found if meaning.better and name not in MEANINGS}
