"""Reads a tidy CSV file of samples."""

import contextlib
import functools
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import MIB
from ..inputs import variables
from ..inputs.choices import fault_in
from ..inputs.csv_files import CsvRow, decimal_mark_of, decoded, find_header, readings, records_of
from ..inputs.data_files import read_bytes
from ..model.metrics import with_other_names
from .columns import COLUMNS
from .sample_columns import NO_VALUE, UNNAMED, index_columns, measured_columns

# With these, a comparison stays within 2 GB of memory.
MOST_BYTES, MOST_ROWS = 32 * MIB, 300_000
# As a run or a repeat, these mark what a spreadsheet has worked out from the samples.
SUMMARIES = re.compile(
    r"(grand )?total|sum|mean|average|avg|median|min(imum)?|max(imum)?|std?\.? ?dev\w*|sd|all", re.IGNORECASE
)
GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,'\s][0-9]{3}){1,2}")
# What else people call the column `repeat`.
REPEATS = ("rep", "repetition", "replicate", "trial", "iteration")
SUMMARY = ("point", "metric", "mean", "low", "high", "repeats")
MARKS = {"point": ".", "comma": ","}
LAYOUT = "Give one number a row, in a column `value`, and say in a column `metric` what it is. "
LAYOUT += "If each metric has a column of its own, name those columns in compare_metrics."


class Reading(NamedTuple):
    """What the user has said about the columns of the samples."""

    # This column splits the samples into sides, and is a key whatever it looks like.
    by: str = "run"
    # These are no keys. Like all names of columns, they are in lower case.
    ignored: Sequence[str] = ()
    metrics: Sequence[str] = ()
    decimal_mark: str = "auto"

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Reading":
        return cls(
            variables.text(given["by"]).strip().casefold(),
            [name.casefold() for name in variables.names(given["ignore"])],
            variables.names(given["metrics"]),
            variables.choice(given["decimal_mark"], "compare_decimal_mark", ("auto", *MARKS)),
        )

    def names(self, metric: str) -> bool:
        """Whether the user has asked for a metric, under this name or another of it."""
        return any(metric.casefold() in with_other_names(one.casefold()) for one in self.metrics)


class SampleTable(NamedTuple):
    rows: list[CsvRow]
    notes: list[str]
    # The rows whose value is empty, or says that there is none.
    blank: Sequence[CsvRow] = ()


def _unguarded(cell: str, mark: str) -> str:
    """A key as its author meant it: without the apostrophe that guards a formula, and a number in its plain form."""
    if mark == "," and re.fullmatch(r"-?[0-9]+,[0-9]+", cell):
        return cell.replace(",", ".")
    if GROUPED.fullmatch(cell) and mark not in cell:
        return re.sub("[^0-9]", "", cell)
    return re.sub(r"^'(?=[=+\-@])", "", cell)


def _require_filled(records: dict[int, CsvRow], column: str) -> None:
    """A pivot table names a run only in its first row, and a row of means has no repeat."""
    blank = [number for number, record in records.items() if record.get(column) == ""]
    if blank and len(blank) < len(records):
        remedy = f"Fill in the {column} in every row, and remove rows that are no samples."
        raise Problem(f"row {blank[0]} has no {column}, and other rows have.", remedy)


def _as_tidy(record: CsvRow, metrics: dict[str, str]) -> Iterator[CsvRow]:
    """A wide row has a value in the column of each metric. `metrics` maps those columns to the user's spelling."""
    keys = {name: cell for name, cell in record.items() if name not in metrics}
    return ({**keys, "metric": metric, "value": record[name]} for name, metric in metrics.items())


def _layout(text: str, metrics: Sequence[str]) -> tuple[tuple[str, int, list[str]], bool]:
    """Returns the header, and whether the file is wide."""
    # `variable` is the metric's column in a table that pandas has melted. The last is that of summary.csv.
    for required in (("metric", "value"), ("variable", "value"), SUMMARY):
        with contextlib.suppress(Problem):
            return find_header(text, required, LAYOUT), False
    if metrics:
        return find_header(text, tuple(map(str.casefold, metrics)), LAYOUT), True
    for name in ("repeat", *REPEATS, "run"):
        with contextlib.suppress(Problem):
            return find_header(text, (name,), LAYOUT), True
    return find_header(text, ("metric", "value"), LAYOUT), False


def _use_our_names(records: list[CsvRow], is_wide: bool, named: Sequence[str]) -> None:
    """A column that the user has `named` keeps its name."""
    others = {"repeat": REPEATS} if is_wide else {"repeat": REPEATS, "metric": ("variable",)}
    for ours, names in others.items():
        theirs = next((name for name in names if name in records[0] and name not in named), None)
        if theirs and ours not in records[0]:
            for record in records:
                record[ours] = record.pop(theirs)


def _metrics_in(records: list[CsvRow], by: str, ignored: Sequence[str]) -> list[str]:
    """Finds the metrics of a wide file for which the user has named none."""
    found = measured_columns(records, [*ignored, *index_columns(records, ignored)], by)
    if not found or "value" in found:
        raise Problem(f"it does not show which of its columns are metrics: {', '.join(records[0])}.", LAYOUT)
    return found


def _blank_keys(records: dict[int, CsvRow], names: list[str]) -> Iterator[str]:
    for name in (name for name in names if name not in ("value", "unit", "repeat")):
        blank = [number for number, record in records.items() if not record[name]]
        if blank and len(blank) < len(records):
            yield f"{name} is empty in {len(blank)} rows, from row {blank[0]} on. Empty counts as a value of its own."


def _drop_other_columns(records: list[CsvRow], wide: list[str], by: str, ignored: Sequence[str]) -> Iterator[str]:
    """Removes the columns that are neither keys nor chosen metrics, and yields a note where that is not obvious."""
    no_keys = [*(wide or ["value"]), *ignored]
    index = [name for name in index_columns(records, no_keys) if name != by]
    measured = measured_columns(records, [*no_keys, *index], by) if wide else []
    for name in index:
        if records[0][name] not in ("", "0", "1"):
            yield f"the column {name!r} is taken for row numbers. If it is a key, give it a name of its own."
    if measured:
        yield f"these columns are taken for other measurements, and are left out: {', '.join(measured)}."
    for record, name in itertools.product(records, (*index, *measured)):
        del record[name]


def _require_few(samples: int) -> None:
    if samples > MOST_ROWS:
        raise Problem(f"it has more than {MOST_ROWS:,} samples.", "Split it, or leave out what is not to be compared.")


def _without_summaries(records: dict[int, CsvRow]) -> Iterator[str]:
    for number, record in list(records.items()):
        if summary := next(filter(SUMMARIES.fullmatch, (record.get("repeat", ""), record.get("run", ""))), None):
            yield f"row {number} is a summary ({summary}) and no sample, and is left out."
            del records[number]


def _with_values(rows: list[tuple[int, CsvRow]], mark: str, notes: list[str]) -> SampleTable:
    """Takes tidy rows of text, each with its number in the file."""
    kept, blank, seen = list[CsvRow](), list[CsvRow](), dict[tuple[str, ...], int]()
    unguarded = functools.cache(functools.partial(_unguarded, mark=mark))
    for number, record in rows:
        if not record["metric"]:
            raise Problem(f"row {number} has no metric.", "Fill it in, or remove the row.")
        text = record.pop("value")
        cells = {name: unguarded(cell) for name, cell in record.items()}
        if text.casefold() in NO_VALUE:
            notes.append(f"row {number} has no value, and is left out.")
            blank.append({**cells, "value": math.nan})
            continue
        value = readings(text).get(mark, math.nan)
        if not abs(value) < 1e100:
            raise Problem(
                f"row {number}: the value {text[:40]!r} is not a number with {mark!r} as its decimal mark.",
                "Write the number alone. Its unit goes in a column `unit`.",
            )
        identity = tuple(map(str.casefold, record.values()))
        if record.get("repeat") and seen.setdefault(identity, number) != number:
            raise Problem(
                f"row {number} has the keys and the repeat of row {seen[identity]}.",
                "Remove one, or add the column that tells them apart.",
            )
        kept.append({**cells, "value": value})
    return SampleTable(kept, notes, blank)


def _parse(text: str, reading: Reading) -> SampleTable:
    by, ignored, metrics, decimal_mark = reading
    (delimiter, header, names), is_wide = _layout(text, metrics)
    if set(SUMMARY) <= set(names) and "value" not in names:
        raise Problem("it is a run's summary, and has no samples.", "Give the run's folder, or its results.csv.")
    _require_few(text.count("\n"))
    records = dict(records_of(text, delimiter, header, names, UNNAMED))
    no_samples = Problem(f"no row below the header in row {header} has a value.", "Give a file with samples.")
    if not records:
        raise no_samples
    _use_our_names(list(records.values()), is_wide, [by, *ignored, *map(str.casefold, metrics)])
    notes = list(_without_summaries(records))
    for column in ("run", "repeat"):
        _require_filled(records, column)
    if not (samples := list(records.values())):
        raise no_samples
    if is_wide and not metrics:
        metrics = _metrics_in(samples, by, ignored)
        notes.append(f"these columns are taken for metrics: {', '.join(metrics)}. compare_metrics names others.")
    wide = {metric.casefold(): metric for metric in metrics if is_wide}
    _require_few(len(records) * len(wide))
    notes += _drop_other_columns(samples, list(wide), by, ignored)
    if not set(names) >= set(COLUMNS):
        notes += _blank_keys(records, [name for name in samples[0] if name not in wide])
    rows = [
        (number, row) for number, record in records.items() for row in (_as_tidy(record, wide) if wide else [record])
    ]
    for _, row in rows:
        row["value"] = row["value"].replace("\u2212", "-")
    mark = MARKS.get(decimal_mark) or decimal_mark_of(
        ((number, row["value"]) for number, row in rows), delimiter, "Set compare_decimal_mark to point or comma."
    )
    if not (table := _with_values(rows, mark, notes)).rows:
        raise no_samples
    return table


def read_table(path: Path, reading: Reading) -> SampleTable:
    content = read_bytes(path, MOST_BYTES)
    with fault_in(path):
        table = _parse(decoded(content), reading)
    return table._replace(notes=[f"{path.name}: {note}" for note in table.notes])
