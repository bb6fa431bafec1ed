"""Finds the columns of a user's CSV file that are no keys, because they number its rows or hold other measurements."""

import re
from collections.abc import Collection

from ..inputs.csv_files import CsvRow, readings
from ..model.grouping import grouped
from .directions import which_is_better

NOT_KEYS = ("metric", "unit", "run", "repeat")
NO_VALUE = ("", "-", "na", "n/a", "<na>", "nan", "null", "none", "#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!")
# What pandas calls a first column without a name, and what it and R make of such a column when they write it again.
UNNAMED = "unnamed: 0"
INDEX = re.compile(r"unnamed: 0(\.[0-9]+)?|index|level_0|\.\.\.1")


def _stay_apart(records: list[CsvRow], without: Collection[str]) -> bool:
    rows = {tuple(cell for name, cell in record.items() if name not in without) for record in records}
    return len(rows) == len(records)


def _numbers_rows(records: list[CsvRow], name: str, values: Collection[str]) -> bool:
    """Filtering leaves holes in an index, and joining tables starts it again. An index of other labels is a key."""
    cells = [record[name] for record in records]
    if not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return not any(cells)
    numbers = set(map(int, cells))
    if len(numbers) == len(cells):
        return True
    if "repeat" in records[0]:
        return _stay_apart(records, [name, *values])
    return name != "index" and numbers == set(range(len(numbers)))


def index_columns(records: list[CsvRow], values: Collection[str]) -> list[str]:
    """`values` are the columns that hold the samples."""
    names = [name for name in records[0] if INDEX.fullmatch(name) and name not in values]
    return [name for name in names if _numbers_rows(records, name, values)]


def _differs_between_repeats(records: list[CsvRow], name: str) -> bool:
    """Each repeat goes through the same keys."""
    repeats = grouped(records, lambda record: record.get("repeat", "")).values()
    sizes, cells = set(map(len, repeats)), {tuple(sorted(record[name] for record in some)) for some in repeats}
    return len(sizes) == 1 and sizes != {1} and len(cells) > 1


def measured_columns(records: list[CsvRow], no_keys: Collection[str], by: str) -> list[str]:
    """Returns the columns of a wide file that hold measurements, besides those that are known to be no keys.

    A column may look like a measurement and be a key, as an offered rate is. So it counts as one only if the run, the
    repeat and the other keys tell all rows apart without it.
    """
    if len({(record.get("run"), record.get("repeat")) for record in records}) < 2:
        return []
    cells = {name: {one[name] for one in records} for name in records[0] if name not in (*NOT_KEYS, *no_keys, by)}
    numeric = [name for name in cells if all(readings(one) or one.casefold() in NO_VALUE for one in cells[name])]
    varied = [name for name in numeric if 2 * len(cells[name]) > len(records)]
    if not _stay_apart(records, [*no_keys, *varied]):
        return []
    found = varied
    for name in sorted(set(numeric) - set(varied), key=lambda one: (-len(cells[one]), one)):
        looks_measured = which_is_better(name) or _differs_between_repeats(records, name)
        if looks_measured and _stay_apart(records, [*no_keys, *found, name]):
            found.append(name)
    return [name for name in numeric if name in found]
