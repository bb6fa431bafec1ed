"""Reads a tidy CSV file, as people and spreadsheets save one."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from ...module_utils.problem import Problem
from ..results import COLUMNS

DELIMITERS = ",;\t|"
# Those that spreadsheets write. What can be read as UTF-8 is that, and UTF-16 is tried only after its BOM.
ENCODINGS = ("utf_8", "utf_16", "cp1252")
MARKS = {"point": ".", "comma": ","}
MOST_ROWS_ABOVE_HEADER = 50
NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "-")
# Digits grouped by the other mark, a space or an apostrophe.
NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}\s'\u2019][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(?:[eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
Row = dict[str, Any]


class Table(NamedTuple):
    rows: list[Row]
    notes: list[str]


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows are numbered as a spreadsheet numbers them."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise Problem(f"row {number + 1}: {error}.", "Look for a quotation mark that is not closed.") from error


def _find_header(text: str) -> tuple[str, int, list[str]]:
    for delimiter in DELIMITERS:
        for number, cells in _lines(text, delimiter):
            names = [cell.casefold() for cell in cells]
            if {"metric", "value"} <= set(names):
                repeated = [name for name in names if name and names.count(name) > 1]
                if repeated:
                    raise Problem(f"row {number}: two columns are named {repeated[0]!r}.", "Rename one of them.")
                return delimiter, number, names
            if number > MOST_ROWS_ABOVE_HEADER:
                break
    raise Problem(
        f"no row names the columns metric and value. Row 1 is {text[:80].splitlines()[0] if text else ''!r}.",
        "Give one number a row, in a column `value`, and say in a column `metric` what it is.",
    )


def _records(text: str, delimiter: str, header: int, names: list[str]) -> Iterator[tuple[int, Row]]:
    width = max(place for place, name in enumerate(names, start=1) if name)
    for number, cells in _lines(text, delimiter):
        # Files that were joined repeat their header.
        if number <= header or not any(cells) or [cell.casefold().lstrip("\ufeff") for cell in cells] == names:
            continue
        if len(cells) < width:
            raise Problem(
                f"row {number} ends after {cells[-1][:40]!r}, before the column {names[width - 1]}.",
                "Complete the row or remove it. A file that was cut off ends like this.",
            )
        strays = [cell for place, cell in enumerate(cells) if cell and not (place < len(names) and names[place])]
        if strays:
            raise Problem(
                f"row {number} has {strays[0][:40]!r} in a column without a name.",
                f"Name the column or remove it. A cell with {delimiter!r} in it needs quotation marks.",
            )
        if any("\n" in cell and cell.count(delimiter) >= width - 1 for cell in cells):
            raise Problem(f"row {number} has a cell with further rows in it.", "Look for a stray quotation mark.")
        yield number, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _readings(text: str) -> dict[str, float]:
    """By the decimal mark under which the text is a number."""
    return {
        mark: float(re.sub(f"[^0-9eE+{mark}-]", "", text).replace(mark, "."))
        for mark, pattern in NUMBERS.items()
        if pattern.fullmatch(text)
    }


def _decimal_mark(values: dict[int, str], delimiter: str) -> str:
    """One mark holds for the file. 1.234 can be read both ways, so another value must show which."""
    shown: dict[str, int] = {}
    doubtful = []
    for number, text in values.items():
        readings = _readings(text)
        if len(readings) == 1:
            shown.setdefault(next(iter(readings)), number)
        elif len(set(readings.values())) > 1:
            doubtful.append(number)
    if len(shown) > 1:
        point, comma = shown["."], shown[","]
        raise Problem(
            f"row {point} has a decimal point ({values[point]}), and row {comma} a decimal comma ({values[comma]}).",
            "Write all values alike.",
        )
    # Commas between the cells go with decimal points.
    doubtful = [number for number in doubtful if delimiter != "," or "," in values[number]]
    if doubtful and not shown:
        raise Problem(
            f"row {doubtful[0]}: the mark in {values[doubtful[0]]} could be a decimal mark, or separate thousands.",
            "Set compare_decimal_mark to point or comma.",
        )
    return next(iter(shown), ".")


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
    delimiter, header, names = _find_header(text)
    records = dict(_records(text, delimiter, header, names))
    values = {number: row["value"].replace("\u2212", "-") for number, row in records.items()}
    mark = MARKS.get(decimal_mark) or _decimal_mark(values, delimiter)
    _require_runs(records)
    notes = [] if set(names) >= set(COLUMNS) else list(_blank_keys(records, names))
    table, seen = Table([], notes), dict[tuple[str, ...], int]()
    for number, record in records.items():
        if not record["metric"]:
            raise Problem(f"row {number} has no metric.", "Fill it in, or remove the row.")
        if values[number].casefold() in NO_VALUE:
            table.notes.append(f"row {number} has no value, and is left out.")
            continue
        value = _readings(values[number]).get(mark, math.nan)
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
    try:
        readable = charset_normalizer.from_path(path, cp_isolation=list(ENCODINGS), threshold=1)
        text = min(readable, key=lambda one: min(map(ENCODINGS.index, one.could_be_from_charset)), default=None)
        if text is None or "\0" in str(text):
            raise Problem("it is not text.", "Save it as CSV, in UTF-8.")
        table = _parse(str(text), decimal_mark)
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.", "Correct testbed_samples.") from error
    except Problem as problem:
        raise Problem(f"{path}: {problem.cause}", problem.remedy) from problem
    return Table(table.rows, [f"{path.name}: {note}" for note in table.notes])
