"""What DIRTH gives: the grid, the three loads with their histograms, and direct against fabric."""

from collections.abc import Iterator
from itertools import product

from ...model.metrics import LATENCIES, TOTAL
from ...model.phases import GRID, LOADS
from ...model.records import Point
from ...model.suite import Exhibit, Parameters
from .. import formatting
from ..figures import figure_of, whole_curve
from ..listings import Listings
from ..measurements import Measurements
from ..records import Curve, Marks, Row, Section, Shown, Table
from ..tables import doubt_on_multiples, in_parts, marked, tables_of, times
from .procedures import MeasuredProcedure, ProcedureGroup

METRICS = ("iops", "lat_avg", "lat_pctl_99.999")
Load = tuple[int, int]


def _in_words(threads: int, depth: int) -> str:
    return f"T{threads} Q{depth}"


def _one_for_each_count(loads: list[Load]) -> dict[int, Load]:
    """Of the loads with equally many outstanding I/Os, picks the one whose threads and depth are closest."""
    ranked = sorted(loads, key=lambda load: (load[0] * load[1], -abs(load[0] - load[1]), load[0]))
    return {threads * depth: (threads, depth) for threads, depth in ranked}


def _alike(own: MeasuredProcedure) -> Parameters:
    return {key: value for key, value in own.points[-1]["parameters"].items() if key not in ("path", "transport")}


class Dirth:
    def __init__(self, data: Measurements, group: ProcedureGroup, marks: Marks, listings: Listings) -> None:
        self.data, self.group, self.marks, self.listings = data, group, marks, listings
        self.done = [own for own in group.all if own.grids]
        self.loads = sorted({load for own in self.done for grid in own.grids.values() for load in grid})

    def _declared(self, title: str, phase: str, metric: str) -> Exhibit:
        return Exhibit(suite=self.group.suite, title=title, sweep=self.group.sweep_of(phase), metric=metric)

    def _curve(self, own: MeasuredProcedure, metric: str) -> Curve:
        loads, point = _one_for_each_count(self.loads), own.of_phase(GRID)[0]
        cells = {count: own.grid_cell(load, metric) for count, load in loads.items()}
        return Curve(own.label, own.series, TOTAL, own.style, dict.fromkeys(loads, point), cells)

    def _matrix(self, own: MeasuredProcedure, metric: str) -> list[Table]:
        threads, depths = (sorted(set(some)) for some in zip(*self.loads, strict=True))
        rows = []
        for count in threads:
            cells = [marked(own.grid_cell((count, depth), metric), self.marks) for depth in depths]
            rows.append(Row(formatting.count(count, "thread"), "", own.style.color, cells))
        return in_parts(f"{own.label}: {self.data.quantity(metric)}", [f"depth {depth}" for depth in depths], rows)

    def grids(self) -> Iterator[Section]:
        note = (
            "From the grid's last round. Where several cells have the same number of outstanding I/Os, the chart takes "
            "the one whose threads and depth are nearest each other."
        )
        for metric in METRICS:
            title = f"the grid, {self.data.quantity(metric)}"
            curves = [self._curve(own, metric) for own in self.done]
            chart = figure_of(self.data, self._declared(title, GRID, metric), self.group.name, curves)
            chart.x_name = "outstanding"
            tables = [table for own in self.done for table in self._matrix(own, metric)]
            yield Section(self.group.suite, f"{self.group.name}: {title}", tables, note, chart)

    def _load_of(self, point: Point) -> str:
        decided = (one.parameters for one in self.data.repeats(point))
        return formatting.distinct(_in_words(one["threads"], one["iodepth"]) for one in decided)

    def _too_slow(self) -> Iterator[str]:
        for own in (own for own in self.done if own.of_phase(LOADS)):
            limit = own.of_phase(LOADS)[0]["chain"]["most_response_ms"]
            if any(all(cell["lat_avg"] >= 1000 * limit for cell in grid.values()) for grid in own.grids.values()):
                yield f"{own.label} had no cell within {limit:g} ms, so its quickest stands for mid and max."

    def three_loads(self) -> Iterator[Section]:
        declared = self._declared("response times at the three loads", LOADS, LATENCIES) | {"kind": "histogram"}
        rows, curves = [], []
        for own in self.done:
            if curve := whole_curve(self.data, declared, {"label": own.label, "series": own.series}, own.style):
                curves.append(curve)
            for point in own.of_phase(LOADS):
                cells = [marked(self.data.cell(point, metric), self.marks) for metric in METRICS]
                label = f"{own.label}, {point['chain']['x']}"
                rows.append(Row(label, "", own.style.color, [Shown(self._load_of(point) or "–"), *cells]))
        if rows:
            figure = figure_of(self.data, declared, self.group.name, curves)
            tables = [Table("", ["Threads and depth", *map(self.data.quantity, METRICS)], rows)]
            tables += [] if figure.empty else tables_of(figure, self.marks)
            rule = "min is the grid's lightest cell, max its highest rate within the limit on the mean response time, "
            note = " ".join([f"{rule}and mid the cell nearest halfway between their rates.", *self._too_slow()])
            chart, title = None if figure.empty else figure, f"{self.group.name}: {figure.title}"
            yield Section(self.group.suite, title, tables, note, chart, self.listings.of(figure))

    def _against(self, direct: MeasuredProcedure, fabric: MeasuredProcedure) -> list[Table]:
        columns = {_in_words(*load): load for load in self.loads if load[0] == load[1]}
        best = {own: own.of_phase(LOADS)[-1] for own in (direct, fabric) if own.of_phase(LOADS)}
        has_best, rows = len(best) == 2, []
        for metric, own in product(METRICS, (direct, fabric)):
            found = [(own.grid_cell(load, metric), direct.grid_cell(load, metric), "") for load in columns.values()]
            if has_best:
                cell, base = (self.data.cell(best[one], metric) for one in (own, direct))
                found.append((cell, base, self._load_of(best[own])))
            row = [
                marked(cell, self.marks).plus(load).plus(times(cell, base) if own is fabric else "")
                for cell, base, load in found
            ]
            rows.append(Row(own.label, self.data.quantity(metric), own.style.color, row))
        return in_parts("At equal load", [*columns, *(["Best against best"] if has_best else [])], rows)

    def comparisons(self) -> Iterator[Section]:
        direct, fabric = (
            [one for one in self.done if one.points[0]["parameters"]["path"] == path] for path in ("direct", "fabric")
        )
        pairs = [(near, far) for near in direct for far in fabric if _alike(near) == _alike(far)]
        if pairs:
            note = (
                "The multiples are of the direct value above. Best against best takes each path's own maximum, which "
                "may lie at different loads: its response times then say little about the fabric."
            )
            tables = [table for pair in pairs for table in self._against(*pair)]
            cells = (own.grid_cell(load, "iops") for pair in pairs for own in pair for load in self.loads)
            note = f"{note} {doubt_on_multiples(cells)}".strip()
            yield Section(self.group.suite, f"{self.group.name}: direct against fabric", tables, note)

    def sections(self) -> list[Section]:
        return [*self.comparisons(), *self.three_loads(), *self.grids()] if self.done else []
