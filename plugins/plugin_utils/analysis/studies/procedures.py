"""The procedures as one pair measured them. A group has one for each series, at one x of a sweep."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ...model.phases import GRID
from ...model.records import Point
from ...results.procedures import Grid, grid_of
from ..figures import declared_figures, series_in
from ..measurements import Measurements
from ..records import Cell
from ..styles import Style, styles_of


class MeasuredProcedure:
    def __init__(self, data: Measurements, series: str, label: str, style: Style, points: list[Point]) -> None:
        self.data, self.series, self.label, self.style, self.points = data, series, label, style, points
        # By repeat and phase.
        self.rounds = {repeat: data.procedure(points, repeat).rounds() for repeat in data.folder.repeats}
        # By repeat, from its last round. That of an unfinished phase is not yet a result.
        self.grids: dict[int, Grid] = {
            repeat: grid_of(phases[GRID].results[-1])
            for repeat, phases in self.rounds.items()
            if GRID in phases and phases[GRID].over
        }

    def of_phase(self, phase: str) -> list[Point]:
        return [point for point in self.points if point["chain"]["phase"] == phase]

    def grid_cell(self, load: tuple[int, int], metric: str) -> Cell:
        found = {repeat: grid[load] for repeat, grid in self.grids.items() if load in grid}
        values = {repeat: metrics[metric] for repeat, metrics in found.items()}
        cell = replace(self.data.cell_of(self.of_phase(GRID)[0], []), by_repeat=values)
        if not found:
            return replace(cell, gap="not measured")
        # A cell of a grid has no histogram, so each repeat must have enough operations.
        least = int(min(metrics["samples"] for metrics in found.values()))
        return self.data.with_summary(cell, metric, cell.summed_up._replace(operations=least))


class ProcedureGroup(NamedTuple):
    suite: str
    sweep: str
    x: Any
    # The x, in words.
    name: str
    all: list[MeasuredProcedure]

    def sweep_of(self, phase: str) -> str:
        return f"{self.sweep}/{self.x}/{phase}"


def procedure_groups(data: Measurements) -> Iterator[ProcedureGroup]:
    groups: dict[tuple[str, str, Any], dict[str, list[Point]]] = {}
    for points in data.folder.procedures:
        for use in points[0]["uses"]:
            sweep, x = use.get("origin", (use["sweep"], use["x"]))
            groups.setdefault((use["suite"], str(sweep), x), {})[use["series"]] = points
    declared = declared_figures(data)
    labels = {(one["suite"], line["series"]): line["label"] for one in reversed(declared) for line in one["lines"]}
    styles = styles_of([*map(series_in, declared), *map(list, groups.values())], data.folder.plan["colors"])
    for (suite, sweep, x), by_series in groups.items():
        measured = [
            MeasuredProcedure(data, one, labels.get((suite, one), one), styles[one], points)
            for one, points in by_series.items()
        ]
        yield ProcedureGroup(suite, sweep, x, data.place(suite, sweep, x), measured)
