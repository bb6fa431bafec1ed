"""A detail section stands beside a suite's figures, with a procedure's evidence or a derived table."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..analysis import formatting
from ..analysis.claims import difference
from ..analysis.measurements import Cell
from .evidence import Listing
from .svg import Chart
from .tables import Marks, Shown, Table, shown


class DetailSection(NamedTuple):
    suite: str
    title: str
    tables: list[Table]
    note: str = ""
    chart: Chart | None = None
    listings: Sequence[Listing] = ()


def marked(cell: Cell, repeats: int, marks: Marks, detail: str = "") -> Shown:
    """Shows a cell with the letters of the findings about its whole point."""
    one = shown(cell, repeats)
    letters = "".join(sorted({*marks.get((cell.point,), ()), *("S" if cell.few else "")}))
    return one if one.gap else one._replace(marks=letters, detail=f"{one.detail} {detail}".strip())


def times(cell: Cell, base: Cell) -> str:
    """Returns the ratio of two means, and says so if their repeats do not show that they differ."""
    if cell.gap or base.gap or not base.mean:
        return ""
    found = difference(base.values, cell.values)
    doubt = " (may be noise)" if found and not found.is_shown and cell.point != base.point else ""
    return f"×{formatting.number(cell.mean / base.mean)}{doubt}"


def doubt_on_multiples(cells: Iterable[Cell]) -> str:
    if any(len(cell.values) == 1 for cell in cells):
        return "Where a point was measured only once, the data cannot tell a multiple from noise."
    return ""
