"""Puts cells into words and tables, and a figure with its tables into a section."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product, zip_longest
from typing import Any

from ..model.labels import NO_FLUSH
from ..model.metrics import CPU_METRICS, samples_needed
from ..model.records import Conditions
from ..states.registry import SWITCHED, switched_in
from ..stats.means import Interval
from . import formatting
from .claims import Side, between
from .measurements import Measurements
from .records import Cell, Curve, Figure, Marks, Row, Section, Shown, Table, letters_of

# As many as fit across a printed page.
MOST_COLUMNS = 9
# The letter of the finding about percentiles of too few operations.
FEW_SAMPLES = "S"


def _ends(interval: Interval) -> str:
    return f"{formatting.number(interval.low)} to {formatting.number(interval.high)}"


def interval_of(cell: Cell) -> str:
    if not (interval := cell.interval):
        return ""
    return formatting.margin((interval.high - interval.low) / 2, cell.mean) if interval.even else _ends(interval)


def _middle(cell: Cell, as_box: bool) -> float:
    return cell.quartiles[1] if as_box else cell.mean


def shown(cell: Cell | None, letters: str = "", as_box: bool = False) -> Shown:
    """Shows a mean with its interval, or a median with its quartiles. It counts the repeats if some lack a value."""
    if cell is None or cell.gap:
        return Shown(cell.gap if cell else "–", gap=True)
    detail = interval_of(cell)
    if detail and as_box:
        detail = " to ".join(map(formatting.number, cell.quartiles[::2]))
    letters = "".join(sorted({*letters, FEW_SAMPLES})) if cell.few else letters
    found = Shown(formatting.number(_middle(cell, as_box)), detail, letters)
    return found.plus(f"(n={len(cell.values)})") if len(cell.values) < cell.planned else found


def means_row(cells: list[Cell | None]) -> list[Row]:
    """Returns the row that stands below the medians of boxes, unless none has an interval."""
    if not any(cell and cell.interval for cell in cells):
        return []
    return [Row("mean and 95% interval", "", "", list(map(shown, cells)), beside=True)]


def marked(cell: Cell, marks: Marks) -> Shown:
    """Shows a cell with the letters of the findings about its whole point."""
    return shown(cell, letters_of(marks, cell.point))


def times(cell: Cell, base: Cell) -> str:
    """Returns the ratio of two means, and says so if their repeats do not show that they differ."""
    if cell.gap or base.gap or not base.mean:
        return ""
    found = between(Side(base, base.values), Side(cell, cell.values))
    doubt = " (may be noise)" if found and not found.is_shown and cell.point != base.point else ""
    return f"×{formatting.number(cell.mean / base.mean)}{doubt}"


def doubt_on_multiples(cells: Iterable[Cell]) -> str:
    if any(cell.values and not cell.interval for cell in cells):
        return "Where a point was measured only once, the data cannot tell a multiple from noise."
    return ""


def in_parts(corner: str, columns: list[str], rows: list[Row]) -> list[Table]:
    """A wide table comes in parts."""
    parts = [slice(start, start + MOST_COLUMNS) for start in range(0, len(columns), MOST_COLUMNS)]
    return [Table(corner, columns[part], [row._replace(cells=row.cells[part]) for row in rows]) for part in parts]


def _conditions_in_words(found: Conditions, but: str) -> str:
    parts = ["emulated PMem" if found["medium"] == "emulated" else found["medium"]]
    parts += [
        f"{kind.label} {kind.shown(found, True)}" for name, kind in SWITCHED.items() if name in found and name != but
    ]
    if found["flush"] != NO_FLUSH:
        parts.append(found["flush"])
    if persistent := found["persistent"]:
        parts.append({"yes": "persistent", "no": "not persistent"}.get(persistent, f"persistence {persistent}"))
    if "replica" in found:
        parts.append("replica checked")
    return ", ".join(parts)


def _conditions_of(curve: Curve, xs: list[Any], x_name: str = "") -> str:
    """A temporary state that is the x has its values in the columns."""
    but = x_name if x_name in SWITCHED and SWITCHED[x_name].temporary else ""
    points = [curve.points[x] for x in xs]
    planned = [
        f"{kind.label} {formatting.distinct(point['state'].get(kind.name) for point in points)}"
        for kind in switched_in(points)
    ]
    found = (_conditions_in_words(one, but) for x in xs for one in curve.cells[x].conditions)
    return formatting.distinct(found, "; ") or f"planned with {', '.join(planned)}"


def _beside(figure: Figure, curve: Curve, x: Any, marks: Marks) -> Shown:
    """Shows what is laid over a value, and the value as a multiple of that."""
    cell, beside, as_box = curve.cells.get(x), curve.beside.get(x), figure.kind == "box"
    found = shown(beside, letters_of(marks, figure.id, curve.label, str(x)), as_box)
    if cell and beside and not (cell.gap or beside.gap) and _middle(beside, as_box):
        return found.plus(f"×{formatting.number(_middle(cell, as_box) / _middle(beside, as_box))}")
    return found


def _rows_over_x(figure: Figure, curve: Curve, marks: Marks) -> Iterator[Row]:
    letters = {x: letters_of(marks, cell.point, figure.metric, curve.direction) for x, cell in curve.cells.items()}
    own = [shown(curve.cells.get(x), letters.get(x, ""), figure.kind == "box") for x in figure.xs]
    yield Row(curve.label, _conditions_of(curve, list(curve.points), figure.x_name), curve.style.color, own)
    if figure.kind == "box":
        yield from means_row([curve.cells.get(x) for x in figure.xs])
    if figure.across:
        across = [shown(curve.across.get(x)) for x in figure.xs]
        yield Row(formatting.quantity_of(figure.across), "", "", across, beside=True)
    if curve.beside:
        other = [_beside(figure, curve, x, marks) for x in figure.xs]
        yield Row(figure.beside_label, "and the row above as a multiple", "", other, beside=True)
    if curve.bounds:
        bounds = (curve.bounds.get(x, ("–", None)) for x in figure.xs)
        cells = [Shown(kind, f"{percent:.0f}%" if percent else "") for kind, percent in bounds]
        yield Row("bound", "and how near it came", "", cells, beside=True)


def _binned(figure: Figure) -> Table:
    edges, rows = figure.bin_edges(MOST_COLUMNS - 1), []
    columns = [f"{formatting.number(low)} to {formatting.number(high)}" for low, high in pairwise(edges)]

    def shares(cell: Cell) -> list[Shown]:
        if cell.gap:
            return [Shown(cell.gap, gap=True)] * len(columns)
        found = zip_longest(cell.shares(edges), cell.intervals_of_shares(edges))
        return [Shown(formatting.number(share), _ends(ends) if ends and share else "") for share, ends in found]

    for curve in figure.curves:
        for x, cell in curve.cells.items():
            label = f"{curve.label}, {figure.place(x)}"
            rows.append(Row(label, _conditions_of(curve, [x]), curve.style.color, shares(cell)))
            if x in curve.beside:
                rows.append(Row(figure.beside_label, "", "", shares(curve.beside[x]), beside=True))
    return Table(f"{figure.quantity}: % of {figure.counted}", columns, rows)


def tables_of(figure: Figure, marks: Marks) -> list[Table]:
    if figure.kind == "histogram" and not figure.empty:
        return [_binned(figure)]
    rows = [row for curve in figure.curves for row in _rows_over_x(figure, curve, marks)]
    # A pooled percentile is no mean.
    middle = "value" if samples_needed(figure.metric) else "mean"
    summary = ": median and quartiles" if figure.kind == "box" else f": {middle} and 95% interval"
    is_repeated = any(cell.planned > 1 for curve in figure.curves for cell in curve.cells.values())
    return in_parts(figure.quantity + (summary if is_repeated else ""), list(map(figure.place, figure.xs)), rows)


def cpu_tables(data: Measurements, figure: Figure) -> list[Table]:
    """What the points of a figure cost each end. It is empty if they were not sampled."""
    rows = []
    for curve, metric in product({one.series: one for one in figure.curves}.values(), CPU_METRICS):
        cells = {x: data.cell(point, metric) for x, point in curve.points.items()}
        if figure.metric not in CPU_METRICS and any(cell.values for cell in cells.values()):
            label = curve.label.removesuffix(f" {curve.direction}")
            row = [shown(cells.get(x)) for x in figure.xs]
            rows.append(Row(label, data.meanings[metric].label, curve.style.color, row))
    return in_parts("Busy CPUs (cores)", list(map(figure.place, figure.xs)), rows) if rows else []


def _ddio_caution(figure: Figure) -> str:
    found = [one for curve in figure.curves for one in curve.conditions]
    dram = " or ".join(sorted({one["ddio"] for one in found if one["medium"] == "DRAM"}))
    pmem = " or ".join(sorted({one["ddio"] for one in found if one["medium"] != "DRAM"}))
    if not (dram and pmem) or dram == pmem:
        return ""
    return (
        f"DDIO changes with the medium: {dram} for DRAM, {pmem} for PMem. The distance between them is not that of "
        "the media alone."
    )


def figure_section(figure: Figure, marks: Marks) -> Section:
    tables, caution = tables_of(figure, marks), _ddio_caution(figure)
    return Section(figure.suite, figure.title, tables, figure.note, figure, (), figure.id, figure.name, caution)
