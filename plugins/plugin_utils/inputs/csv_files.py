"""Reads CSV as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...module_utils.base.problem import Problem

DELIMITERS = ",;\t|"
# Those that spreadsheets write. What can be read as UTF-8 is that, and UTF-16 is tried only after its BOM.
ENCODINGS = ("utf_8", "utf_16", "cp1252")
MOST_ROWS_ABOVE_HEADER = 50
# Digits grouped by the other mark, a space or an apostrophe.
NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}\s'\u2019][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(?:[eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
CsvRow = dict[str, Any]


def decoded(content: bytes) -> str:
    # Not at the top, so that its lack can be told in words.
    import charset_normalizer

    readable = charset_normalizer.from_bytes(content, cp_isolation=list(ENCODINGS), threshold=1)
    # The library's own best guess takes some short texts in UTF-8 for cp1252.
    text = min(readable, key=lambda one: min(map(ENCODINGS.index, one.could_be_from_charset)), default=None)
    if text is None or "\0" in str(text):
        raise Problem("it is not text.", "Save it as CSV, in UTF-8.")
    return str(text)


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows are numbered as a spreadsheet numbers them."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise Problem(f"row {number + 1}: {error}.", "Look for a quotation mark that is not closed.") from error


def find_header(text: str, required: tuple[str, ...], remedy: str) -> tuple[str, int, list[str]]:
    for delimiter in DELIMITERS:
        for number, cells in _lines(text, delimiter):
            names = [cell.casefold() for cell in cells]
            if set(required) <= set(names):
                repeated = [name for name in names if name and names.count(name) > 1]
                if repeated:
                    raise Problem(f"row {number}: two columns are named {repeated[0]!r}.", "Rename one of them.")
                return delimiter, number, names
            if number > MOST_ROWS_ABOVE_HEADER:
                break
    raise Problem(
        f"no row names the columns {' and '.join(required)}. Row 1 is {text[:80].splitlines()[0] if text else ''!r}.",
        remedy,
    )


def records_of(
    text: str, delimiter: str, header: int, names: list[str], index: str = ""
) -> Iterator[tuple[int, CsvRow]]:
    """pandas and R write a first column without a name. It is called `index`, or else its numbers are skipped."""
    labels = [names[0] or index, *names[1:]]
    width = max(place for place, name in enumerate(names, start=1) if name)
    for number, cells in _lines(text, delimiter):
        # pandas numbers an empty row too.
        is_empty = not any(cells[1:] if not names[0] and "".join(cells).isdecimal() else cells)
        # Files that were joined repeat their header.
        if number <= header or is_empty or [cell.casefold().lstrip("\ufeff") for cell in cells] == names:
            continue
        if len(cells) < width:
            raise Problem(
                f"row {number} ends after {cells[-1][:40]!r}, before the column {names[width - 1]}.",
                "Complete the row or remove it. A file that was cut off ends like this.",
            )
        if not labels[0] and cells[0].isdecimal():
            cells[0] = ""
        strays = [cell for place, cell in enumerate(cells) if cell and not (place < len(labels) and labels[place])]
        if strays:
            raise Problem(
                f"row {number} has {strays[0][:40]!r} in a column without a name.",
                f"Name the column or remove it. A cell with {delimiter!r} in it needs quotation marks.",
            )
        if any("\n" in cell and cell.count(delimiter) >= width - 1 for cell in cells):
            raise Problem(f"row {number} has a cell with further rows in it.", "Look for a stray quotation mark.")
        yield number, {name: cell for name, cell in zip(labels, cells, strict=False) if name}


def readings(text: str) -> dict[str, float]:
    """Returns the number that the text stands for under each decimal mark with which it can be read."""
    return {
        mark: float(re.sub(f"[^0-9eE+{mark}-]", "", text).replace(mark, "."))
        for mark, pattern in NUMBERS.items()
        if pattern.fullmatch(text)
    }


def decimal_mark_of(cells: Iterable[tuple[int, str]], delimiter: str, remedy: str) -> str:
    """One mark holds for the file. 1.234 can be read both ways, so another value must show which."""
    shown: dict[str, tuple[int, str]] = {}
    doubtful = []
    for number, text in cells:
        found = readings(text)
        if len(found) == 1:
            shown.setdefault(next(iter(found)), (number, text))
        elif len(set(found.values())) > 1:
            doubtful.append((number, text))
    if len(shown) > 1:
        point, comma = shown["."], shown[","]
        raise Problem(
            "row {} has a decimal point ({}), and row {} a decimal comma ({}).".format(*point, *comma),
            "Write all values alike.",
        )
    # Commas between the cells go with decimal points, and semicolons with decimal commas.
    if delimiter == ";" and doubtful and not shown and all("," in text for _, text in doubtful):
        return ","
    doubtful = [(number, text) for number, text in doubtful if delimiter != "," or "," in text]
    if doubtful and not shown:
        raise Problem(
            "row {}: the mark in {} could be a decimal mark, or separate thousands.".format(*doubtful[0]), remedy
        )
    return next(iter(shown), ".")
