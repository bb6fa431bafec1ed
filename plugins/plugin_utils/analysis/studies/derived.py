"""The tables that suites declare, whose numbers are worked out from measured means."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...model.suite import Exhibit, Line
from .. import formatting
from ..figures import in_order, whole_curve
from ..measurements import Measurements
from ..records import Cell, Marks, Row, Section, Shown
from ..tables import doubt_on_multiples, in_parts, marked, times

METRIC = "lat_avg"
DERIVED = (
    "The whole and its local and network parts are each measured by themselves. The remote part is not measured: it "
    "is what is left of the whole, and so takes up all that the other measurements leave out."
)


class Measured(NamedTuple):
    # It gains a remark if the series measures half a round trip.
    label: str
    cells: list[Cell]


def _ratios(lines: list[Measured], marks: Marks) -> Iterator[Row]:
    """Gives each line as a multiple of the first that has a number."""
    name, bases = next((one for one in lines if not all(cell.gap for cell in one.cells)), lines[0])
    for label, cells in lines:
        row = []
        for cell, base in zip(cells, bases, strict=True):
            one, ratio = marked(cell, marks), times(cell, base) or "no ratio"
            row.append(one if one.gap else Shown(ratio, f"{one.text} {one.detail}".strip(), one.marks))
        yield Row(label, f"as a multiple of {name}", "", row)


def _split(line: Line, measured: Callable[[str, str], Measured], marks: Marks) -> Iterator[Row]:
    label, whole = measured(line["label"], line["series"])
    yield Row(label, "measured", "", [marked(cell, marks) for cell in whole])
    if all(cell.gap for cell in whole):
        return
    parts = {name: measured(str(series), str(series)) for name in ("local", "network") if (series := line.get(name))}
    for name, (source, cells) in parts.items():
        yield Row(f"{name} part", f"measured: {source}", "", [marked(cell, marks) for cell in cells], beside=True)
    remark = ""
    if line.get("overlapping"):
        parts.pop("local", None)
        remark = "; the local write goes on meanwhile"
    rests = list(map(_rest, whole, *(part.cells for part in parts.values())))
    yield Row("remote part", f"derived: the whole less {' and '.join(parts) or 'nothing'}{remark}", "", rests, True)


def _rest(whole: Cell, *parts: Cell) -> Shown:
    if any(cell.gap for cell in (whole, *parts)):
        return Shown("cannot be derived", gap=True)
    rest = whole.mean - sum(part.mean for part in parts)
    if rest < 0:
        return Shown("the parts exceed the whole", gap=True)
    # The repeats of two points need not be equally many, nor near in time. So their errors add up as independent ones.
    margins = [interval.high - cell.mean for cell in (whole, *parts) if (interval := cell.interval)]
    detail = ""
    if len(margins) > len(parts):
        if math.hypot(*margins) >= rest:
            return Shown("within the noise of the parts", gap=True)
        detail = formatting.margin(math.hypot(*margins), rest)
    return Shown(formatting.number(rest), f"{detail} {rest / whole.mean:.0%}".strip())


def _section(data: Measurements, declared: Exhibit, marks: Marks) -> Section:
    suite, sweep = declared["suite"], declared["sweep"]
    lines = [line for line in declared["lines"] if (suite, line["series"], sweep) in data.sweeps]
    xs = in_order(data, declared, list({x: 0 for line in lines for x in data.sweeps[suite, line["series"], sweep]}))

    def measured(label: str, series: str) -> Measured:
        curve = whole_curve(data, declared, Line(label=label, series=series))
        cells = curve.cells if curve else {}
        return Measured(curve.label if curve else label, [cells.get(x, Cell(gap="not planned")) for x in xs])

    if declared["kind"] == "split":
        rows, note = [row for line in lines for row in _split(line, measured, marks)], DERIVED
    else:
        found = [measured(line["label"], line["series"]) for line in lines]
        rows, note = list(_ratios(found, marks)), doubt_on_multiples(cell for one in found for cell in one.cells)
    tables = in_parts(data.quantity(METRIC), [data.place(suite, sweep, x) for x in xs], rows)
    return Section(suite, declared["title"], tables, f"{note} {declared.get('note', '')}".strip())


def detail_sections(data: Measurements, marks: Marks) -> list[Section]:
    declared = (one for one in data.folder.plan["tables"] if one["kind"] in ("ratios", "split"))
    return [_section(data, one | {"metric": METRIC}, marks) for one in declared]
