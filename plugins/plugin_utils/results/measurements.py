"""Lists a run's measurements: one for each pair, point and repeat."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.grouping import grouped
from ..model.labels import RDMA
from ..model.records import Histogram, Metric, Parameters, Point, PointResult
from ..model.sampling import is_sampled, series_of, within_paces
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


def every_measurement(folder: RunFolder) -> list[Measurement]:
    """Without the rounds that were not needed."""
    found = (
        Measurement(pair, point, repeat, folder.point_folder(pair, point["id"], repeat).result())
        for pair, point in product(folder.pairs, folder.plan["points"])
        for repeat in folder.repeats_of(pair, point)
    )
    return [one for one in found if one.status != NOT_NEEDED]


def _replaced(measured: list[Measurement]) -> Iterator[Measurement]:
    """Takes one pair's series. Once that has a longer pace, a point's short repeats count until it has a long one."""
    pace = max((one.result.get("pace", 0) for one in measured if not one.result.get("probe")), default=0)
    for own in grouped(measured, lambda one: one.point["id"]).values():
        short = [one for one in own if one.result.get("pace", 0) < within_paces(one.point, pace)]
        yield from short if len(short) < len(own) else []


def without_replaced(found: list[Measurement]) -> list[Measurement]:
    sampled = (one for one in found if one.status == MEASURED and is_sampled(one.point))
    series = grouped(sampled, lambda one: (one.pair, series_of(one.point))).values()
    replaced = {id(one) for some in series for one in _replaced(some)}
    return [one for one in found if id(one) not in replaced]


def measurements_of(folder: RunFolder) -> list[Measurement]:
    """Without the rounds that were not needed, and the repeats that longer ones have replaced."""
    return without_replaced(every_measurement(folder))


def of_each_pair(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    return grouped(measurements, lambda one: one.pair)
