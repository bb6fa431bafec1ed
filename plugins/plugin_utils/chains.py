"""What a chain's results so far decide: whose turn it is, which rounds are not needed, and the loads of DIRTH."""

from itertools import groupby, takewhile
from typing import Any, NamedTuple

from ..module_utils.problem import Problem
from .procedures import GRID, LOADS, MAX, MID, MIN
from .series import Point
from .steady import Window, last_window
from .storage import FAILED, MEASURED, NOT_NEEDED, RunFolder, Slot
from .tool import Parameters

REACHED, NOT_REACHED = "reached", "not reached"
Result = dict[str, Any]
# Threads and depth, mapped to the metrics there.
Grid = dict[tuple[int, int], dict[str, float]]


def rate_of(result: Result) -> float:
    return float(sum(row["value"] for row in result["metrics"] if row["metric"] == "iops" and "part" not in row))


def grid_of(result: Result) -> Grid:
    grid: Grid = {}
    for row in result["metrics"]:
        if "part" in row:
            grid.setdefault((row["threads"], row["iodepth"]), {})[row["metric"]] = row["value"]
    return dict(sorted(grid.items()))


def loads_of(grid: Grid, most_response_ms: float) -> dict[str, tuple[int, int]]:
    """If no cell answers within the limit, the one that comes nearest stands for the maximum."""
    quick = [cell for cell in grid if grid[cell]["lat_avg"] < 1000 * most_response_ms]
    quick = quick or [min(grid, key=lambda cell: grid[cell]["lat_avg"])]
    least, most = min(grid), max(quick, key=lambda cell: grid[cell]["iops"])
    halfway = (grid[least]["iops"] + grid[most]["iops"]) / 2
    return {MIN: least, MID: min(quick, key=lambda cell: abs(grid[cell]["iops"] - halfway)), MAX: most}


class Rounds(NamedTuple):
    """Those of one phase that were measured."""

    results: list[Result]
    window: Window | None
    # Whether no further round will follow.
    over: bool

    @property
    def steady(self) -> bool:
        return bool(self.window and self.window.steady)


class Chain(NamedTuple):
    """Of one pair and repeat."""

    folder: RunFolder
    pair: str
    repeat: int
    points: list[Point]

    @classmethod
    def of(cls, folder: RunFolder, pair: str, repeat: int, point: Point) -> "Chain":
        return cls(folder, pair, repeat, folder.chains[point["chain"]["id"]])

    def slot(self, point: Point) -> Slot:
        return self.folder.slot(self.pair, point["id"], self.repeat)

    def measured(self, phase: str) -> list[Result]:
        """Up to the first that is not."""
        results = (self.slot(point).result() for point in self.points if point["chain"]["phase"] == phase)
        return list(takewhile(lambda result: result["status"] == MEASURED, results))

    def rounds(self) -> dict[str, Rounds]:
        """By phase."""
        found = {}
        for phase, points in self._planned_rounds().items():
            results = self.measured(phase)
            window = last_window(list(map(rate_of, results)), points[0]["chain"]["window"])
            found[phase] = Rounds(results, window, bool(window and window.steady) or len(results) == len(points))
        return found

    def _planned_rounds(self) -> dict[str, list[Point]]:
        rounds = (point for point in self.points if "window" in point["chain"])
        return {phase: list(points) for phase, points in groupby(rounds, lambda point: point["chain"]["phase"])}

    def verdict(self) -> str:
        """On steady state. It is empty while that is open, and where the procedure has no rounds."""
        phases = self.rounds().values()
        if any(one.over and not one.steady for one in phases):
            return NOT_REACHED
        return REACHED if phases and all(one.steady for one in phases) else ""

    def settle(self) -> None:
        """Marks the rounds after a steady window, and takes the mark back if a round has been lost since."""
        planned = self._planned_rounds()
        for phase, rounds in self.rounds().items():
            for point in planned[phase][len(rounds.results) :]:
                slot = self.slot(point)
                status = slot.result()["status"]
                if rounds.steady and status == FAILED:
                    slot.set_aside()
                    cause = f"Steady state was reached in round {len(rounds.results)}."
                    slot.finish({"point": point["id"], "pair": self.pair, "status": NOT_NEEDED, "cause": cause})
                elif not rounds.steady and status == NOT_NEEDED:
                    (slot.path / "result.json").unlink()


def is_due(folder: RunFolder, pair: str, repeat: int, point: Point) -> bool:
    """Since the round began, an earlier point of its chain may have failed, or reached steady state."""
    if "chain" not in point:
        return True
    chain = Chain.of(folder, pair, repeat, point)
    return next((one for one in chain.points if chain.slot(one).result()["status"] == FAILED), None) == point


def decided(folder: RunFolder, pair: str, repeat: int, point: Point) -> Parameters:
    """The parameters that the plan had to leave open."""
    if point.get("chain", {}).get("phase") != LOADS:
        return {}
    rounds = Chain.of(folder, pair, repeat, point).measured(GRID)
    if not rounds:
        raise Problem("The grid that decides this load has no result.", "Resume the run.")
    threads, depth = loads_of(grid_of(rounds[-1]), point["chain"]["most_response_ms"])[point["chain"]["x"]]
    return {"threads": threads, "iodepth": depth}
