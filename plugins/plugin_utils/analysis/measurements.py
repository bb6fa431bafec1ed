"""One pair's part of the table of samples, looked up by series and x."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..model.grouping import grouped
from ..model.metrics import CPU_METRICS, FROM_ISSUE, LATENCIES, OF_GROUPS, RETIRED, TOTAL, samples_needed
from ..model.records import INITIATOR, TARGET, End, Pair, Point, ProcessOutcome, Use
from ..model.sampling import is_sampled
from ..model.suite import Exhibit
from ..results.combine import of_direction
from ..results.folder import LEFT, MEASURED, NOT_NEEDED, RunFolder
from ..results.measurements import Measurement, measurements_of
from ..results.procedures import Procedure
from ..results.samples import Sample, samples_of, wholes
from ..stats.boots import by_boot
from . import formatting
from .records import Cell
from .summaries import Summaries, Summary, is_few

# These metrics are not split by direction.
WHOLE_POINT = (*CPU_METRICS, *OF_GROUPS, *RETIRED, "link_errors")
# The gap of a percentile that is left out.
TOO_FEW = "too few operations"


def gap_of(one: Measurement) -> str:
    """Says in a word or two why a measurement has no number."""
    return "damaged" if one.is_damaged else "missing" if one.status == LEFT else one.status


class Measurements:
    def __init__(
        self, folder: RunFolder, pair: Pair, planned: list[Measurement], samples: list[Sample] | None = None
    ) -> None:
        """A caller that has the pair's samples already can give them."""
        self.folder, self.pair, self.planned = folder, pair, planned
        self.meanings = folder.meanings
        # What sampled points were to reach, and within what a comparison may show its sides to be. Both are shares.
        sampling = folder.plan.get("sampling", {})
        self.precision: float = sampling.get("precision", 0)
        self.margin: float = sampling.get("margin", 0)
        self.initiator, self.target = folder.host(pair["initiator"]), folder.host(pair["target"])
        self.measured = [one for one in planned if one.status == MEASURED]
        self._planned = grouped(planned, lambda one: one.point["id"])
        # Whether any point was to have more than one repeat.
        self.is_repeated = len(folder.repeats) > 1 or any(one.repeat > 1 for one in planned)

        samples = samples or samples_of(folder, self.measured)
        self.summaries = Summaries(folder, self.measured, samples)
        # The files that were needed and could not be read, as the cause for each point.
        self.unreadable = self.summaries.unreadable
        self.emulated = any(one.emulated for one in samples)
        self._of_point = grouped(samples, lambda one: one.point["id"])
        self._of_metric = grouped(
            (one for one in samples if not one.part), lambda one: (one.point["id"], one.repeat, one.metric)
        )

        # By suite, series and sweep, and then by x.
        self.sweeps: dict[tuple[str, str, str], dict[Any, Point]] = {}
        self.x_names: dict[tuple[str, str], str] = {}
        # One use of each series, by suite and series.
        self.uses: dict[tuple[str, str], Use] = {}
        # The sweeps that a procedure has made, by suite.
        self.phases: set[tuple[str, str]] = set()
        for point in folder.plan["points"]:
            for use in point["uses"]:
                self.sweeps.setdefault((use["suite"], use["series"], use["sweep"]), {})[use["x"]] = point
                self.x_names[use["suite"], use["sweep"]] = use["x_name"]
                self.uses[use["suite"], use["series"]] = use
                if "origin" in use:
                    self.phases.add((use["suite"], use["sweep"]))

    def own_sweeps(self, but: Iterable[Exhibit]) -> Iterator[tuple[str, str, dict[str, list[Point]]]]:
        """Yields each suite and sweep with the points of its series, unless the suite has one of these exhibits."""
        covered = {one["suite"] for one in but}
        for (suite, sweep), keys in grouped(self.sweeps, lambda key: (key[0], key[2])).items():
            if suite not in covered and (suite, sweep) not in self.phases:
                yield suite, sweep, {key[1]: list(self.sweeps[key].values()) for key in keys}

    def planned_of(self, point: Point) -> list[Measurement]:
        return self._planned.get(point["id"], [])

    def repeats(self, point: Point) -> list[Measurement]:
        """Returns the repeats of a point that were measured."""
        return [one for one in self.planned_of(point) if one.status == MEASURED]

    def due(self, point: Point) -> int:
        """Returns the number of repeats that a point should have. A sampled one has as many as it has come to need."""
        return len(self.planned_of(point)) if is_sampled(point) else len(self.folder.repeats)

    def processes(self, one: Measurement) -> list[tuple[str, ProcessOutcome]]:
        """Returns each host that took part with its process, which is empty if it ran none."""
        ends: dict[End, ProcessOutcome] = {INITIATOR: {}, TARGET: one.result.get("server", {})}
        ends[one.point["traits"]["client"]] = one.result.get("client", {})
        others = [
            (name, member["client"]) for name, member in one.result.get("members", {}).items() if "client" in member
        ]
        for rail in one.result.get("rails", []):
            others += [(self.pair[INITIATOR], rail.get("client", {})), (self.pair[TARGET], rail.get("server", {}))]
        return [*((self.pair[end], process) for end, process in ends.items()), *others]

    def procedure(self, points: list[Point], repeat: int) -> Procedure:
        return Procedure.stored(self.folder, self.pair["name"], repeat, points)

    def samples(self, points: Iterable[Point]) -> Iterator[Sample]:
        return (sample for point in points for sample in self._of_point.get(point["id"], []))

    def readings(self, one: Measurement, metric: str) -> dict[str, float]:
        """Returns a metric's value in each direction in which it was measured."""
        samples = self._of_metric.get((one.point["id"], one.repeat, metric), [])
        return {sample.direction: sample.value for sample in samples if not sample.combined}

    def main_metrics(self, points: list[Point]) -> list[str]:
        """Returns the metrics to show for these points where their suite chooses none."""
        declared = {name for one in points for name in (*one["traits"]["main_metrics"], *one["traits"]["own_metrics"])}
        given = {sample.metric.removeprefix(FROM_ISSUE) for sample in self.samples(points)}
        return [name for name, meaning in self.meanings.items() if meaning.main and name in (given or declared)]

    def directions(self, point: Point, metric: str) -> set[str]:
        """Returns the directions of a point's load. CPU time and the like are not split by them."""
        found = {sample.direction for sample in self.samples([point]) if not sample.part}
        return set() if metric in WHOLE_POINT else found - {TOTAL}

    def cell(self, point: Point, metric: str, direction: str = TOTAL) -> Cell:
        """A latency from issue stands in if the point has no other. Its figure then has a note that says so."""
        repeats, way = self.repeats(point), TOTAL if metric in WHOLE_POINT else direction
        found = self._repeated(repeats, metric, way) or self._repeated(repeats, FROM_ISSUE + metric, way)
        cell = self.cell_of(point, found)
        if metric == LATENCIES:
            stored = self.summaries.histograms(point["id"]).values()
            cell.histograms = [own for one in stored if (own := of_direction(one, direction))]
        lacking = (one for one in repeats if one.repeat not in cell.by_repeat)
        if samples_needed(metric) and not cell.gap and any(len(self.readings(one, metric)) > 1 for one in lacking):
            # A mix lacks its percentiles if its histograms cannot be read. This notes why.
            self.summaries.histograms(point["id"])
        if not (cell.by_repeat or cell.histograms or cell.gap):
            cell.gap = "not recorded" if repeats else next(map(gap_of, self.planned_of(point)), NOT_NEEDED)
        return cell

    def cell_of(self, point: Point, samples: list[Sample]) -> Cell:
        """Takes the samples that differ only in their repeat."""
        conditions = [one.result["conditions"] for one in self.repeats(point)]
        cell = Cell(point["id"], {one.repeat: one.value for one in samples}, planned=self.due(point))
        cell.conditions = conditions
        return self.with_summary(cell, samples[0].metric, self.summaries.of(samples)) if samples else cell

    def with_summary(self, cell: Cell, metric: str, summary: Summary) -> Cell:
        cell = replace(cell, summary=summary, few=is_few(metric, summary.operations))
        is_left_out = self.summaries.leaves_out(metric, summary.operations)
        return replace(cell, by_repeat={}, gap=TOO_FEW) if is_left_out else cell

    def _repeated(self, repeats: list[Measurement], metric: str, direction: str) -> list[Sample]:
        found = [sample for one in repeats for sample in self._of_metric.get((one.point["id"], one.repeat, metric), [])]
        return wholes(found) if direction == TOTAL else [sample for sample in found if sample.direction == direction]

    def by_boot(self, point: Point, cell: Cell) -> tuple[list[float], bool]:
        """Returns the cell's mean in each boot. If all its repeats share one, it returns their values, and True."""
        boots = {one.repeat: one.result["conditions"].get("boot", "") for one in self.repeats(point)}
        means = by_boot((boots[repeat], value) for repeat, value in cell.by_repeat.items())
        return (list(means.values()), False) if means else (cell.values, True)

    def initiators_of(self, one: Measurement) -> list[str]:
        """A measurement that was never started has no flows."""
        return list(dict.fromkeys(flow["initiator"] for flow in one.result.get("flows", []))) or [
            self.pair["initiator"]
        ]

    def quantity(self, metric: str) -> str:
        return formatting.quantity_of(self.meanings[metric])

    def place(self, suite: str, sweep: str, x: Any) -> str:
        # The sweep's own point is a procedure's last, and testbed_points may have left that out.
        return formatting.place(self.x_names.get((suite, sweep), sweep), x)

    def with_repeat(self, name: str, repeat: int) -> str:
        return f"{name}, repeat {repeat}" if self.is_repeated else name

    def name_of(self, one: Measurement) -> str:
        return self.with_repeat(formatting.point_name(one.point), one.repeat)


def meant_by(points: Iterable[Point], metric: str) -> str:
    """Returns the name of a half round trip if that is what all these points measure, and otherwise the metric."""
    names = {point["traits"]["other_names"].get(metric, metric) for point in points}
    return names.pop() if len(names) == 1 else metric


def by_pair(folder: RunFolder, measurements: list[Measurement] | None = None) -> list[Measurements]:
    """A caller that has read the run's measurements already can give them."""
    planned = grouped(measurements or measurements_of(folder), lambda one: one.pair)
    return [Measurements(folder, pair, planned.get(pair["name"], [])) for pair in folder.manifest["pairs"]]
