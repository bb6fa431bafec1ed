"""What the results of a procedure say: whether its rounds have reached steady state, and the loads of DIRTH."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from ..model.phases import MAX, MID, MIN
from ..model.records import Point, PointResult
from .folder import MEASURED, RunFolder
from .steady_state import Window, last_window

REACHED, NOT_REACHED = "reached", "not reached"
# Threads and depth, mapped to the metrics there.
Grid = dict[tuple[int, int], dict[str, float]]


def rate_of(result: PointResult) -> float:
    return float(sum(row["value"] for row in result["metrics"] if row["metric"] == "iops" and "part" not in row))


def grid_of(result: PointResult) -> Grid:
    grid: Grid = {}
    for row in result["metrics"]:
        if "threads" in row:
            grid.setdefault((row["threads"], row["iodepth"]), {})[row["metric"]] = row["value"]
    return dict(sorted(grid.items()))


def choose_loads(grid: Grid, most_response_ms: float) -> dict[str, tuple[int, int]]:
    """If no cell answers within the limit, the one that comes nearest stands for the maximum."""
    quick = [cell for cell in grid if grid[cell]["lat_avg"] < 1000 * most_response_ms]
    quick = quick or [min(grid, key=lambda cell: grid[cell]["lat_avg"])]
    least, most = min(grid), max(quick, key=lambda cell: grid[cell]["iops"])
    halfway = (grid[least]["iops"] + grid[most]["iops"]) / 2
    return {MIN: least, MID: min(quick, key=lambda cell: abs(grid[cell]["iops"] - halfway)), MAX: most}


class SteadyStateRounds(NamedTuple):
    """The rounds of one phase on its way to steady state."""

    results: list[PointResult]
    window: Window | None
    # The planned rounds after those that are measured.
    later: list[Point]

    @property
    def steady(self) -> bool:
        return bool(self.window and self.window.steady)

    @property
    def over(self) -> bool:
        """Whether no further round will follow."""
        return self.steady or not self.later


class Procedure(NamedTuple):
    """The points of one procedure, as one pair measures them in one repeat."""

    points: list[Point]
    result_of: Callable[[Point], PointResult | None]

    @classmethod
    def stored(cls, folder: RunFolder, pair: str, repeat: int, points: list[Point]) -> "Procedure":
        return cls(points, lambda point: folder.point_folder(pair, point["id"], repeat).result())

    def measured(self, phase: str) -> list[PointResult]:
        """Returns the results of a phase, up to its first point that is not measured."""
        found = []
        for result in (self.result_of(point) for point in self.points if point["chain"]["phase"] == phase):
            if not result or result["status"] != MEASURED:
                break
            found.append(result)
        return found

    def rounds(self) -> dict[str, SteadyStateRounds]:
        """Returns the rounds of each phase that has any."""
        found, rounds = {}, (point for point in self.points if "window" in point.get("chain", {}))
        for phase, points in groupby(rounds, lambda point: point["chain"]["phase"]):
            planned, results = list(points), self.measured(phase)
            window = last_window(list(map(rate_of, results)), planned[0]["chain"]["window"])
            found[phase] = SteadyStateRounds(results, window, planned[len(results) :])
        return found

    def verdict(self) -> str:
        """Says whether steady state was reached. It is empty while that is open, or if the procedure has no rounds."""
        phases = self.rounds().values()
        if any(one.over and not one.steady for one in phases):
            return NOT_REACHED
        return REACHED if phases and all(one.steady for one in phases) else ""
