"""What the earlier points of a procedure decide for the later ones: which rounds are needed, and with which load."""

import functools
from collections.abc import Mapping
from itertools import product

from ...module_utils.base.problem import Problem
from ..model.grouping import grouped
from ..model.phases import GRID, LOADS, OFFERED, OFFERED_IOPS, PEAK
from ..model.records import Parameters, Point
from ..results.folder import MEASURED, NOT_NEEDED
from ..results.procedures import Procedure, choose_loads, grid_of
from .slots import Results, Slot, is_wanted


def _load_of(point: Point) -> tuple[str, Parameters]:
    return point["tool"], {**point["parameters"], OFFERED: None}


class Procedures:
    """Those of one pair. A point that is in no procedure counts as one by itself."""

    def __init__(self, points: Mapping[str, Point], results: Results) -> None:
        self.points, self.results = points, results

    @functools.cached_property
    def _by_id(self) -> dict[str, list[Point]]:
        return grouped(
            (point for point in self.points.values() if "chain" in point), lambda point: point["chain"]["id"]
        )

    def _points_with(self, slot: Slot) -> list[Point]:
        point = self.points[slot.point]
        return self._by_id[point["chain"]["id"]] if "chain" in point else [point]

    def from_here(self, slot: Slot) -> list[Slot]:
        """Returns this measurement, and those that must wait for it."""
        slots = [Slot(point["id"], slot.repeat) for point in self._points_with(slot)]
        return slots[slots.index(slot) :]

    def first_of(self, slot: Slot) -> Slot:
        return Slot(self._points_with(slot)[0]["id"], slot.repeat)

    def has_begun(self, slot: Slot) -> bool:
        """Whether any point of its procedure has been tried in this repeat."""
        return any(self.results.get(Slot(point["id"], slot.repeat)) for point in self._points_with(slot))

    def _procedure(self, slot: Slot) -> Procedure:
        return Procedure(self._points_with(slot), lambda point: self.results.get(Slot(point["id"], slot.repeat)))

    def settle(self, slot: Slot) -> list[Slot]:
        """Marks the rounds after a steady window as not needed, and returns them.

        It takes the mark back if an earlier round has been lost since.
        """
        spared = []
        for rounds in self._procedure(slot).rounds().values():
            for later in (Slot(point["id"], slot.repeat) for point in rounds.later):
                result = self.results.get(later)
                if rounds.steady and is_wanted(result):
                    cause = f"Steady state was reached in round {len(rounds.results)}."
                    self.results[later] = {"status": NOT_NEEDED, "cause": cause}
                    spared.append(later)
                elif not rounds.steady and result and result["status"] == NOT_NEEDED:
                    del self.results[later]
        return spared

    def decided(self, slot: Slot, repeats: int) -> Parameters:
        """Returns the parameters that the plan had to leave open. `repeats` is how many the run has by now."""
        place = self.points[slot.point].get("chain")
        if place and place["phase"] == OFFERED:
            # Rounded, so that it is the same number whichever share it was worked out from.
            rates = self._full_rate(slot, repeats).items()
            return {OFFERED_IOPS: {direction: round(rate, 6) * int(place["x"]) / 100 for direction, rate in rates}}
        if place and place["phase"] == LOADS:
            rounds = self._procedure(slot).measured(GRID)
            if not rounds:
                raise Problem("The grid that decides this load has no result.", "Resume the run.")
            threads, depth = choose_loads(grid_of(rounds[-1]), place["most_response_ms"])[str(place["x"])]
            return {"threads": threads, "iodepth": depth}
        return {}

    def _full_rate(self, slot: Slot, repeats: int) -> dict[str, float]:
        """What 100% stands for, by direction: the peak before the first share of this load that was measured.

        It holds for every repeat, host state and variant, because latencies can be compared only at one rate.
        """
        load = _load_of(self._points_with(slot)[0])
        shares = [point for peak, *rest in self._by_id.values() if _load_of(peak) == load for point in rest]
        for repeat, share in product(range(1, repeats + 1), shares):
            result = self.results.get(Slot(share["id"], repeat))
            if result and result["status"] == MEASURED and (rates := result.get("decided", {}).get(OFFERED_IOPS)):
                return {direction: rate * 100 / int(share["chain"]["x"]) for direction, rate in rates.items()}
        peaks = self._procedure(slot).measured(PEAK)
        if not peaks:
            raise Problem("The peak that decides this load has no result.", "Resume the run.")
        return {row["direction"]: row["value"] for row in peaks[0]["metrics"] if row["metric"] == "iops"}
