"""Lists a run's measurements: one for each pair, point and repeat."""

from collections.abc import Iterable
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.records import Histogram, Parameters, Point, PointResult
from ..tools.base import RDMA
from . import upgrade
from .combine import adds_up
from .folder import MEASURED, NOT_NEEDED, PointFolder, RunFolder, status_of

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
        return status_of(self.result)

    @property
    def is_damaged(self) -> bool:
        return self.result.get("gap") == "damaged"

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
        found = upgrade.histograms(self.result, self.point, self.place_in(folder).path)
        if found and not adds_up(found, self.result["metrics"]):
            raise Problem("Its histogram does not add up to the operations that were timed.")
        return found


def measurements_of(folder: RunFolder) -> list[Measurement]:
    """Without the rounds that were not needed."""
    return [
        Measurement(pair["name"], point, repeat, upgrade.result(result, point, pair, place.path))
        for pair in folder.manifest["pairs"]
        for point in upgrade.plan(folder.plan)["points"]
        for repeat in folder.repeats
        if (result := (place := folder.point_folder(pair["name"], point["id"], repeat)).result())["status"]
        != NOT_NEEDED
    ]


def of_each_pair(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    found: dict[str, list[Measurement]] = {}
    for one in measurements:
        found.setdefault(one.pair, []).append(one)
    return found
