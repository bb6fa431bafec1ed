"""Lists a run's measurements: one for each pair, point and repeat."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.grouping import grouped
from ..model.labels import RDMA
from ..model.records import Histogram, Metric, Parameters, Point, PointResult
from . import upgrade
from .combine import adds_up
from .folder import MEASURED, NOT_NEEDED, PointFolder, RunFolder, is_due

# How the conditions of a result name the kinds of RDMA.
KINDS_OF_RDMA = ("RoCE", "iWARP", "InfiniBand")


class Measurement(NamedTuple):
    pair: str
    point: Point
    repeat: int
    result: PointResult

    @property
    def status(self) -> str:
        """It is LEFT while there is no result, and FAILED if the result is damaged."""
        return self.result["status"]

    @property
    def is_due(self) -> bool:
        return is_due(self.result)

    @property
    def is_damaged(self) -> bool:
        return "damaged" in self.result

    @property
    def parameters(self) -> Parameters:
        """The point's parameters, with those that earlier points decided."""
        return {**self.point["parameters"], **self.result.get("decided", {})}

    @property
    def transport(self) -> str:
        """What carried the load: RDMA of whatever kind, or what the tool calls it. It may depend on the hosts."""
        if self.status != MEASURED:
            return self.point["traits"]["transport"]
        carrier = self.result["conditions"]["transport"]
        return RDMA if any(kind in carrier for kind in KINDS_OF_RDMA) else carrier

    def place_in(self, folder: RunFolder) -> PointFolder:
        return folder.point_folder(self.pair, self.point["id"], self.repeat)

    def histograms(self, folder: RunFolder) -> dict[str, Histogram]:
        """Reads the latencies of each direction, if its tool keeps any. Raises Problem if they are lost or damaged."""
        place = self.place_in(folder)
        if upgrade.is_old(self.result):
            found = upgrade.histograms(self, place.path)
        else:
            found = place.histograms() if self.result.get("has_histograms") else {}
        if found and not adds_up(found, self.result["metrics"]):
            raise Problem("Its histogram does not add up to the operations that were timed.")
        return found

    def totals(self, folder: RunFolder, with_percentiles: bool = True) -> list[Metric]:
        """Returns the metrics of all directions of a mix together."""
        if upgrade.is_old(self.result):
            return upgrade.totals(self, folder, with_percentiles)
        return self.result.get("totals", [])


def measurements_of(folder: RunFolder) -> list[Measurement]:
    """Without the rounds that were not needed."""
    planned = product(folder.pairs, folder.plan["points"], folder.repeats)
    found = (
        Measurement(pair, point, repeat, folder.point_folder(pair, point["id"], repeat).result())
        for pair, point, repeat in planned
    )
    return [one for one in found if one.status != NOT_NEEDED]


def of_each_pair(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    return grouped(measurements, lambda one: one.pair)
