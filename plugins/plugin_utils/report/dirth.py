"""What DIRTH gives: the grid, the three loads with their histograms, and direct against fabric."""

from collections.abc import Iterator
from typing import Any

from ..metrics import LATENCIES, TOTAL
from ..procedures import GRID, LOADS
from . import words
from .charts import draw
from .evidence import Listings
from .figures import Curve, Figure, curves_of
from .flows import Flow, Flows
from .measurements import Measurements
from .sheets import Sheet, marked, times
from .tables import Marks, Row, Shown, Table, in_parts, tables_of

METRICS = ("iops", "lat_avg", "lat_pctl_99.999")
Load = tuple[int, int]


def _one_for_each_count(loads: list[Load]) -> dict[int, Load]:
    """Of the loads with the same number of outstanding I/Os, that whose threads and depth are nearest each other."""
    ranked = sorted(loads, key=lambda load: (load[0] * load[1], -abs(load[0] - load[1]), load[0]))
    return {threads * depth: (threads, depth) for threads, depth in ranked}


def _alike(flow: Flow) -> dict[str, Any]:
    return {key: value for key, value in flow.points[-1]["parameters"].items() if key not in ("path", "transport")}


class Dirth:
    def __init__(self, data: Measurements, flows: Flows, marks: Marks, listings: Listings) -> None:
        self.data, self.flows, self.marks, self.listings = data, flows, marks, listings
        self.repeats, self.done = len(data.folder.repeats), [flow for flow in flows.all if flow.grids]
        self.loads = sorted({load for flow in self.done for grid in flow.grids.values() for load in grid})

    def _figure(self, title: str, phase: str, metric: str, curves: list[Curve]) -> Figure:
        kind, x_name = ("lines", "outstanding") if phase == GRID else ("histogram", "load")
        xs = list(dict.fromkeys(x for curve in curves for x in curve.points))
        flows = self.flows
        return Figure(flows.suite, 0, flows.name, title, kind, flows.sweep_of(phase), metric, x_name, xs, curves)

    def _curve(self, flow: Flow, metric: str) -> Curve:
        loads, point = _one_for_each_count(self.loads), flow.of_phase(GRID)[0]
        cells = {count: flow.grid_cell(load, metric) for count, load in loads.items()}
        found = {count: [entry.result["conditions"] for entry in self.data.repeats(point)] for count in loads}
        return Curve(flow.label, flow.series, TOTAL, flow.style, dict.fromkeys(loads, point), cells, found, False)

    def _matrix(self, flow: Flow, metric: str) -> list[Table]:
        threads, depths = (sorted(set(some)) for some in zip(*self.loads, strict=True))
        rows = []
        for count in threads:
            cells = [marked(flow.grid_cell((count, depth), metric), self.repeats, self.marks) for depth in depths]
            rows.append(Row(words.count(count, "thread"), "", flow.style.color, cells))
        return in_parts(f"{flow.label}: {words.quantity(metric)}", [f"depth {depth}" for depth in depths], rows)

    def grids(self) -> Iterator[Sheet]:
        note = (
            "From the grid's last round. Where several cells have the same number of outstanding I/Os, the chart takes "
            "the one whose threads and depth are nearest each other."
        )
        for metric in METRICS:
            title = f"the grid, {words.quantity(metric)}"
            chart = draw(self._figure(title, GRID, metric, [self._curve(flow, metric) for flow in self.done]))
            tables = [table for flow in self.done for table in self._matrix(flow, metric)]
            yield Sheet(self.flows.suite, f"{self.flows.name}: {title}", tables, note, chart)

    def _load_of(self, point: dict[str, Any]) -> str:
        decided = (entry.parameters for entry in self.data.repeats(point))
        return words.distinct(words.load(one["threads"], one["iodepth"]) for one in decided)

    def _too_slow(self) -> Iterator[str]:
        for flow in (flow for flow in self.done if flow.of_phase(LOADS)):
            limit = flow.of_phase(LOADS)[0]["chain"]["most_response_ms"]
            if any(all(cell["lat_avg"] >= 1000 * limit for cell in grid.values()) for grid in flow.grids.values()):
                yield f"{flow.label} had no cell within {limit:g} ms, so its quickest stands for mid and max."

    def three_loads(self) -> Iterator[Sheet]:
        declared = {"suite": self.flows.suite, "sweep": self.flows.sweep_of(LOADS), "metric": LATENCIES}
        rows: list[Row] = []
        curves: list[Curve] = []
        for flow in self.done:
            curves += curves_of(
                self.data, declared, {"label": flow.label, "series": flow.series, "direction": TOTAL}, flow.style
            )
            for point in flow.of_phase(LOADS):
                cells = [marked(self.data.cell(point, metric), self.repeats, self.marks) for metric in METRICS]
                label = f"{flow.label}, {point['chain']['x']}"
                rows.append(Row(label, "", flow.style.color, [Shown(self._load_of(point) or "–"), *cells]))
        if rows:
            figure = self._figure("response times at the three loads", LOADS, LATENCIES, curves)
            tables = [Table("", ["Threads and depth", *map(words.quantity, METRICS)], rows)]
            tables += [] if figure.empty else tables_of(figure, self.repeats, self.marks)
            rule = "min is the grid's lightest cell, max its highest rate within the limit on the mean response time, "
            note = " ".join([f"{rule}and mid the cell nearest halfway between their rates.", *self._too_slow()])
            chart, title = None if figure.empty else draw(figure), f"{self.flows.name}: {figure.title}"
            yield Sheet(self.flows.suite, title, tables, note, chart, self.listings.of(figure))

    def _against(self, direct: Flow, fabric: Flow) -> list[Table]:
        equal, rows = [load for load in self.loads if load[0] == load[1]], []
        best = {flow: flow.of_phase(LOADS)[-1:] for flow in (direct, fabric)}
        for metric in METRICS:
            cells = {flow: [flow.grid_cell(load, metric) for load in equal] for flow in best}
            for flow, points in best.items():
                cells[flow] += [self.data.cell(point, metric) for point in points if all(best.values())]
            for flow, points in best.items():
                ratios = [times(*both) * (flow is fabric) for both in zip(cells[flow], cells[direct], strict=True)]
                ratios[len(equal) :] = [f"{self._load_of(points[0])} {one}" for one in ratios[len(equal) :]]
                row = [
                    marked(cell, self.repeats, self.marks, one) for cell, one in zip(cells[flow], ratios, strict=True)
                ]
                rows.append(Row(flow.label, words.quantity(metric), flow.style.color, row))
        columns = [words.load(*load) for load in equal] + ["Best against best"] * all(best.values())
        return in_parts("At equal load", columns, rows)

    def comparisons(self) -> Iterator[Sheet]:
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
            yield Sheet(self.flows.suite, f"{self.flows.name}: direct against fabric", tables, note)

    def sheets(self) -> list[Sheet]:
        return [*self.comparisons(), *self.three_loads(), *self.grids()] if self.done else []
