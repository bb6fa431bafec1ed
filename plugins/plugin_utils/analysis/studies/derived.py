"""The tables that suites declare, whose numbers are worked out from measured means."""

from collections.abc import Iterator

from ...model.suite import Exhibit, Line
from .. import formatting
from ..figures import in_order, whole_curve
from ..measurements import Measurements
from ..records import Cell, Marks, Row, Section, Shown
from ..tables import doubt_on_multiples, in_parts, interval_of, marked, times

METRIC = "lat_avg"
Cells = list[Cell]
DERIVED = (
    "The whole and its local and network parts are each measured by themselves. The remote part is not measured: it "
    "is what is left of the whole, and so takes up all that the other measurements leave out."
)


class _DerivedTable:
    def __init__(self, data: Measurements, declared: Exhibit, marks: Marks) -> None:
        self.data, self.declared, self.marks = data, declared | {"metric": METRIC}, marks
        curves = [(line, whole_curve(data, self.declared, line)) for line in declared["lines"]]
        self.lines = [line for line, curve in curves if curve]
        self.xs = in_order(data, declared, list({x: 0 for _, curve in curves if curve for x in curve.points}))

    def row(self, label: str, series: str) -> tuple[str, Cells]:
        """The label gains a remark if the series measures half a round trip."""
        curve = whole_curve(self.data, self.declared, Line(label=label, series=series))
        cells = curve.cells if curve else {}
        return curve.label if curve else label, [cells.get(x, Cell(gap="not planned")) for x in self.xs]

    def measured(self, cells: Cells) -> list[Shown]:
        return [marked(cell, self.data.repeat_count, self.marks) for cell in cells]

    def ratios(self) -> Iterator[Row]:
        """To the first line that has a number."""
        lines = [self.row(line["label"], line["series"]) for line in self.lines]
        name, bases = next((one for one in lines if not all(cell.gap for cell in one[1])), lines[0])
        for label, cells in lines:
            row = []
            for cell, base, one in zip(cells, bases, self.measured(cells), strict=True):
                ratio = times(cell, base) or "no ratio"
                row.append(one if one.gap else one._replace(text=ratio, detail=f"{one.text} {one.detail}".strip()))
            yield Row(label, f"as a multiple of {name}", "", row)

    def split(self) -> Iterator[Row]:
        for line in self.lines:
            label, whole = self.row(line["label"], line["series"])
            yield Row(label, "measured", "", self.measured(whole))
            if all(cell.gap for cell in whole):
                continue
            parts: dict[str, Cells] = {}
            for name in (name for name in ("local", "network") if name in line):
                series = str(line.get(name))
                source, parts[name] = self.row(series, series)
                yield Row(f"{name} part", f"measured: {source}", "", self.measured(parts[name]), beside=True)
            if line.get("overlapping"):
                parts.pop("local", None)
            how = f"derived: the whole less {' and '.join(parts) or 'nothing'}"
            how += "; the local write goes on meanwhile" if line.get("overlapping", False) else ""
            yield Row("remote part", how, "", list(map(_rest, whole, *parts.values())), beside=True)


def _rest(whole: Cell, *parts: Cell) -> Shown:
    if any(cell.gap for cell in (whole, *parts)):
        return Shown("cannot be derived", gap=True)
    rest = whole.mean - sum(part.mean for part in parts)
    if rest < 0:
        return Shown("the parts exceed the whole", gap=True)
    repeats = (one for one in whole.by_repeat if all(one in part.by_repeat for part in parts))
    rests = Cell(by_repeat={one: whole.by_repeat[one] - sum(part.by_repeat[one] for part in parts) for one in repeats})
    if len(rests.values) > 1 and min(rests.values) <= 0:
        return Shown("within the noise of the parts", gap=True)
    return Shown(formatting.number(rest), f"{interval_of(rests)} {rest / whole.mean:.0%}".strip())


def detail_sections(data: Measurements, marks: Marks) -> Iterator[Section]:
    for declared in (one for one in data.folder.plan["tables"] if one["kind"] in ("ratios", "split")):
        table, suite, is_split = _DerivedTable(data, declared, marks), declared["suite"], declared["kind"] == "split"
        columns = [formatting.place(data.x_names[suite, declared["sweep"]], x) for x in table.xs]
        tables = in_parts(data.quantity(METRIC), columns, list(table.split() if is_split else table.ratios()))
        cells = (cell for line in table.lines for cell in table.row("", line["series"])[1])
        note = DERIVED if is_split else doubt_on_multiples(cells)
        yield Section(suite, declared["title"], tables, f"{note} {declared.get('note', '')}".strip())
