"""Reads a tidy CSV file of samples."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...module_utils.problem import Problem
from ...module_utils.units import MIB
from ..csv_files import Row, decimal_mark_of, decoded, find_header, readings, records_of
from ..data_files import read_bytes
from ..results import COLUMNS

MOST_BYTES = 256 * MIB
MARKS = {"point": ".", "comma": ","}
NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "-")
LAYOUT = "Give one number a row, in a column `value`, and say in a column `metric` what it is."


class Table(NamedTuple):
    rows: list[Row]
    notes: list[str]


def _unguarded(cell: str, mark: str) -> str:
    """A key as its author meant it: without the apostrophe that guards a formula, and with a decimal point."""
    if mark == "," and re.fullmatch(r"-?[0-9]+,[0-9]+", cell):
        return cell.replace(",", ".")
    return re.sub(r"^'(?=[=+\-@])", "", cell)


def _require_runs(records: dict[int, Row]) -> None:
    """A pivot table names a run only in its first row."""
    blank = [number for number, record in records.items() if record.get("run") == ""]
    if blank and len(blank) < len(records):
        raise Problem(f"row {blank[0]} has no run, and other rows have.", "Fill in the run in every row.")


def _blank_keys(records: dict[int, Row], names: list[str]) -> Iterator[str]:
    for name in (name for name in names if name not in ("", "value", "unit", "repeat")):
        blank = [number for number, record in records.items() if not record[name]]
        if blank and len(blank) < len(records):
            yield f"{name} is empty in {len(blank)} rows, from row {blank[0]} on. Empty counts as a value of its own."


def _parse(text: str, decimal_mark: str) -> Table:
    delimiter, header, names = find_header(text, ("metric", "value"), LAYOUT)
    records = dict(records_of(text, delimiter, header, names))
    values = {number: row["value"].replace("\u2212", "-") for number, row in records.items()}
    mark = MARKS.get(decimal_mark) or decimal_mark_of(
        values.items(), delimiter, "Set compare_decimal_mark to point or comma."
    )
    _require_runs(records)
    notes = [] if set(names) >= set(COLUMNS) else list(_blank_keys(records, names))
    table, seen = Table([], notes), dict[tuple[str, ...], int]()
    for number, record in records.items():
        if not record["metric"]:
            raise Problem(f"row {number} has no metric.", "Fill it in, or remove the row.")
        if values[number].casefold() in NO_VALUE:
            table.notes.append(f"row {number} has no value, and is left out.")
            continue
        value = readings(values[number]).get(mark, math.nan)
        if not abs(value) < 1e100:
            raise Problem(
                f"row {number}: the value {values[number][:40]!r} is not a number with {mark!r} as its decimal mark.",
                "Write the number alone. Its unit goes in a column `unit`.",
            )
        identity = tuple(cell.casefold() for name, cell in record.items() if name != "value")
        if record.get("repeat") and seen.setdefault(identity, number) != number:
            raise Problem(
                f"row {number} has the keys and the repeat of row {seen[identity]}.",
                "Remove one, or add the column that tells them apart.",
            )
        table.rows.append({**{name: _unguarded(cell, mark) for name, cell in record.items()}, "value": value})
    if not table.rows:
        raise Problem(f"no row below the header in row {header} has a value.", "Give a file with samples.")
    return table


def read_table(path: Path, decimal_mark: str = "auto") -> Table:
    content = read_bytes(path, MOST_BYTES)
    try:
        table = _parse(decoded(content), decimal_mark)
    except Problem as problem:
        raise Problem(f"{path}: {problem.cause}", problem.remedy) from problem
    return Table(table.rows, [f"{path.name}: {note}" for note in table.notes])
