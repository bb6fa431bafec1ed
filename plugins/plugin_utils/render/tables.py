"""The table under a figure."""

import statistics
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from ..analysis import formatting
from ..analysis.figures import Curve, Figure
from ..analysis.measurements import Cell, Measurements
from ..model.metrics import CPU_METRICS, LATENCIES
from ..model.records import Conditions
from ..states.registry import SWITCHED, switched_in
from ..stats.means import interval_of_mean
from ..tools.base import NO_FLUSH
from .bins import bin_edges, shares

# As many as fit across a printed page.
MOST_COLUMNS = 9
# The letters of the findings, by point, and by metric and direction unless they concern the whole point.
Marks = dict[tuple[str, ...], set[str]]


class Shown(NamedTuple):
    text: str
    detail: str = ""
    marks: str = ""
    gap: bool = False


class Row(NamedTuple):
    label: str
    detail: str
    color: str
    cells: list[Shown]
    beside: bool = False


class Table(NamedTuple):
    corner: str
    columns: list[str]
    rows: list[Row]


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


def conditions_of(curve: Curve, xs: list[Any], x_name: str = "") -> str:
    """A temporary state that is the x has its values in the columns."""
    but = x_name if x_name in SWITCHED and SWITCHED[x_name].temporary else ""
    points = [curve.points[x] for x in xs]
    planned = [
        f"{kind.label} {formatting.distinct(point['state'].get(kind.name) for point in points)}"
        for kind in switched_in(points)
    ]
    found = formatting.distinct((_conditions_in_words(one, but) for x in xs for one in curve.conditions_at[x]), "; ")
    return found or f"planned with {', '.join(planned)}"


def _middle(cell: Cell, as_box: bool) -> float:
    return statistics.median(cell.values) if as_box else cell.mean


def interval_of(cell: Cell) -> str:
    """Returns the 95% interval of a cell's mean. One repeat has none."""
    if len(cell.values) < 2:
        return ""
    low, high, even = interval_of_mean(cell.values)
    if even:
        return formatting.margin((high - low) / 2, cell.mean)
    return f"{formatting.number(low)} to {formatting.number(high)}"


def shown(cell: Cell | None, repeats: int, as_box: bool = False) -> Shown:
    if cell is None or cell.gap:
        return Shown(cell.gap if cell else "–", gap=True)
    detail = interval_of(cell)
    if len(cell.values) > 1 and as_box:
        detail = " to ".join(formatting.number(float(value)) for value in np.quantile(cell.values, [0.25, 0.75]))
    if len(cell.values) < repeats:
        detail += f" (n={len(cell.values)})"
    return Shown(formatting.number(_middle(cell, as_box)), detail.strip())


def _rows_over_x(figure: Figure, curve: Curve, repeats: int, marks: Marks) -> Iterator[Row]:
    def letters(*key: str) -> str:
        return "".join(sorted(marks.get(key[:1], set()) | marks.get(key, set())))

    own, other, as_box = [], [], figure.kind == "box"
    for x in figure.xs:
        cell, beside = curve.cells.get(x), curve.beside.get(x)
        own.append(shown(cell, repeats, as_box))
        theirs = curve.beside_marks.get(x) or letters(figure.id, curve.label, str(x))
        other.append(shown(beside, figure.beside_repeats, as_box)._replace(marks=theirs))
        if cell and not cell.gap:
            own[-1] = own[-1]._replace(marks=letters(cell.point, figure.metric, curve.direction))
            if beside and not beside.gap and _middle(beside, as_box):
                ratio = f"×{formatting.number(_middle(cell, as_box) / _middle(beside, as_box))}"
                other[-1] = other[-1]._replace(detail=f"{other[-1].detail} {ratio}".strip())
    yield Row(curve.label, conditions_of(curve, list(curve.points), figure.x_name), curve.style.color, own)
    if figure.x_metric:
        across = [shown(curve.across.get(x), repeats) for x in figure.xs]
        yield Row(formatting.quantity_of(figure.meanings[figure.x_metric]), "", "", across, beside=True)
    if curve.beside:
        yield Row(figure.beside_label, "and the row above as a multiple", "", other, beside=True)


def _binned(figure: Figure) -> Table:
    edges, rows = bin_edges(figure, MOST_COLUMNS - 1), []
    for curve in figure.curves:
        for x in curve.points:
            label = f"{curve.label}, {formatting.place(figure.x_name, x)}"
            for cell, beside in ((curve.cells[x], False), (curve.beside.get(x), True)):
                if cell:
                    gaps = [Shown(cell.gap, gap=True)] * (len(edges) - 1)
                    cells = gaps if cell.gap else [Shown(formatting.number(share)) for share in shares(cell, edges)]
                    head = (
                        (figure.beside_label, "", "")
                        if beside
                        else (label, conditions_of(curve, [x]), curve.style.color)
                    )
                    rows.append(Row(*head, cells, beside))
    what = "operations" if figure.metric == LATENCIES else "repeats"
    columns = [f"{formatting.number(low)} to {formatting.number(high)}" for low, high in pairwise(edges)]
    return Table(f"{figure.quantity}: % of {what}", columns, rows)


def tables_of(figure: Figure, repeats: int, marks: Marks) -> list[Table]:
    if figure.kind == "histogram" and not figure.empty:
        return [_binned(figure)]
    rows = [row for curve in figure.curves for row in _rows_over_x(figure, curve, repeats, marks)]
    columns = [formatting.place(figure.x_name, x) for x in figure.xs]
    summary = ": median and quartiles" if figure.kind == "box" else ": mean and 95% interval"
    return in_parts(figure.quantity + (summary if repeats > 1 else ""), columns, rows)


def in_parts(corner: str, columns: list[str], rows: list[Row]) -> list[Table]:
    """A wide table comes in parts."""
    parts = [slice(start, start + MOST_COLUMNS) for start in range(0, len(columns), MOST_COLUMNS)]
    return [Table(corner, columns[part], [row._replace(cells=row.cells[part]) for row in rows]) for part in parts]


def cpu_tables(data: Measurements, figure: Figure) -> list[Table]:
    """What the points of a figure cost each end. It is empty if they were not sampled."""
    rows = []
    for curve, metric in product({one.series: one for one in figure.curves}.values(), CPU_METRICS):
        cells = {x: data.cell(point, metric) for x, point in curve.points.items()}
        if figure.metric not in CPU_METRICS and any(cell.values for cell in cells.values()):
            row = [shown(cells.get(x), len(data.folder.repeats)) for x in figure.xs]
            rows.append(
                Row(
                    curve.label.removesuffix(f" {curve.direction}"), data.meanings[metric].label, curve.style.color, row
                )
            )
    return in_parts("Busy CPUs (cores)", [formatting.place(figure.x_name, x) for x in figure.xs], rows) if rows else []
