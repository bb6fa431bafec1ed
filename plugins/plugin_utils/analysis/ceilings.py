"""The ceilings of a point's bandwidth. Each comes from a rate that the hardware states, or from a measurement."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.hardware.numa_nodes import parse_list
from ..hosts.link_rate import LinkEnd, LinkRate
from ..model.bounds import CEILINGS, CPUS, LINK, MEDIUM, OFFER, PCIE, ROUND_TRIP
from ..model.labels import LOCAL, RDMA
from ..model.metrics import FORWARD, TOTAL, WAYS
from ..model.records import Point
from ..results.folder import MEASURED, RunFolder
from ..results.measurements import Measurement
from . import formatting
from .links import links_of
from .measurements import Measurements


class Ceiling(NamedTuple):
    # Of all the point's directions together, in Gb/s.
    gbps: float
    kind: str
    # What sets it, as it follows "is limited by".
    what: str


class Ceilings:
    """Those of one pair's points."""

    def __init__(self, data: Measurements) -> None:
        self.data, self.beside = data, RunFolder(data.folder.path, CEILINGS)

    def _beside_the_plan(self, name: str) -> dict[str, float]:
        """Returns the metrics of a point that was measured only as a reference."""
        result = self.beside.point_folder(self.data.pair["name"], name).result()
        rows = [*result["metrics"], *result.get("totals", [])] if result["status"] == MEASURED else []
        # Only a mix has a total, and that comes last.
        return {
            row["metric"]: row["value"]
            for row in sorted(rows, key=lambda row: row["direction"] == TOTAL)
            if "part" not in row
        }

    def _reference(self, point: Point, kind: str, metric: str) -> float:
        """It is 0 if there is none."""
        name = point["traits"]["references"].get(kind, "")
        if name in self.data.folder.points:
            cell = self.data.cell(self.data.folder.points[name], metric)
            return cell.mean if cell.values else 0
        return self._beside_the_plan(name).get(metric, 0) if name else 0

    def why_lacking(self, point: Point) -> Iterator[str]:
        """Says which of its references have no number, and why."""
        for kind, name in point["traits"]["references"].items():
            if not (self._reference(point, kind, "bw_avg") or self._reference(point, kind, "lat_avg")):
                folder = self.data.folder if name in self.data.folder.points else self.beside
                place = folder.point_folder(self.data.pair["name"], name)
                cause = place.result().get("cause", "") if place.path.exists() else ""
                yield f"The {kind} was not measured. {cause}".strip().splitlines()[0]

    def _mean(self, point: Point, metric: str, direction: str = TOTAL) -> float:
        cell = self.data.cell(point, metric, direction)
        return cell.mean if cell.values else 0

    def _bits_of_an_operation(self, point: Point) -> float:
        if isinstance(size := point["parameters"].get("bs"), int):
            return 8 * size
        return 1e9 * self._mean(point, "bw_avg") / rate if (rate := self._mean(point, "iops")) else 0

    def _of_the_hardware(self, point: Point, one: Measurement) -> Iterator[Ceiling]:
        """Links carry their rate each way, so the way with the larger share of a mixed load is full first."""
        links, shares = links_of(self.data, one), defaultdict[str, float](float)
        for direction in self.data.readings(one, "bw_avg"):
            shares[WAYS.get(direction, FORWARD)] += self._mean(point, "bw_avg", direction) / self._mean(point, "bw_avg")
        block, mtu = self._bits_of_an_operation(point) / 8 or math.inf, point["state"].get("mtu")
        for way, share in (item for item in shares.items() if item[1] and links):
            rails = [_of_a_rail(ends, one.transport == RDMA, mtu, block, way == FORWARD) for ends in links]
            if known := [rate for rate in rails if rate] if all(rails) else []:
                limits = formatting.listing(rate.limit for rate in known)
                yield Ceiling(
                    sum(rate.gbps for rate in known) / share, LINK, f"the link{'s' if known[1:] else ''} ({limits})"
                )
            for rate in _of_pcie(links):
                yield Ceiling(rate.gbps / share, PCIE, f"the PCIe link with {rate.limit}")

    def _of_operations(self, point: Point, one: Measurement) -> Iterator[Ceiling]:
        load, bits = one.parameters, self._bits_of_an_operation(point)
        rate = self._reference(point, ROUND_TRIP, "iops")
        usec = self._reference(point, ROUND_TRIP, "lat_avg") or (rate and 1e6 / rate)
        if usec and bits:
            gbps, time = in_flight(one) * bits / usec / 1000, f"{formatting.number(usec)} µs"
            if one.transport == LOCAL:
                yield Ceiling(gbps, MEDIUM, f"the medium, which takes {time} for an operation")
            else:
                yield Ceiling(gbps, ROUND_TRIP, f"the round trip of {time}")
        if gbps := self._reference(point, MEDIUM, "bw_avg"):
            yield Ceiling(
                gbps, MEDIUM, f"the medium, which carries {formatting.number(gbps)} Gb/s on the target itself"
            )
        streams = load.get("threads", 1) * max(len(one.result.get("flows", [])), 1)
        operations = self._mean(point, "iops_offered") or load.get("rate_iops", 0) * streams * len(
            self.data.readings(one, "iops")
        )
        is_ours = not point["traits"]["own_metrics"]
        if is_ours and (offered := operations * bits / 1e9 or load.get("rate_mbps", 0) * streams / 1000):
            yield Ceiling(offered, OFFER, f"the offered rate of {formatting.number(offered)} Gb/s")

    def _of_cpus(self, point: Point) -> Iterator[Ceiling]:
        for end in point["traits"]["working_ends"]:
            sampled = (one.result.get("timeline", {}).get("busiest", {}).get(end) for one in self.data.repeats(point))
            # Older runs have only the sum over all CPUs. The busiest is at least as busy as their mean.
            system = self.data.folder.host(self.data.pair[end])["system"]
            cpus = len(parse_list((system and system["cpu"].get("online")) or ""))
            busy = statistics.fmean(
                [share for share in sampled if share] or [cpus and self._mean(point, f"cpu_{end}") / cpus]
            )
            if busy:
                what = f"the busiest CPU of {self.data.pair[end]}, which is {min(busy, 1):.0%} busy"
                yield Ceiling(self._mean(point, "bw_avg") / min(busy, 1), CPUS[end], what)

    def of(self, point: Point) -> list[Ceiling]:
        """The lowest comes first. A point without a bandwidth has none."""
        if not self._mean(point, "bw_avg"):
            return []
        one = self.data.repeats(point)[0]
        return sorted([*self._of_the_hardware(point, one), *self._of_operations(point, one), *self._of_cpus(point)])


def in_flight(one: Measurement) -> int:
    return int(
        one.parameters.get("threads", 1) * one.parameters.get("iodepth", 1) * max(len(one.result.get("flows", [])), 1)
    )


def _of_a_rail(
    ends: list[LinkEnd], over_rdma: bool, mtu: int | None, block: float, is_forward: bool
) -> LinkRate | None:
    """The target comes first. Several initiators are no faster than it is, or than the sum of their own."""
    target, *initiators = (end.as_trained(over_rdma, mtu, block, is_forward == bool(at)) for at, end in enumerate(ends))
    known = [rate for rate in initiators if rate] if all(initiators) else []
    together = known and LinkRate(sum(rate.gbps for rate in known), formatting.listing(rate.limit for rate in known))
    return min((rate for rate in (target, together) if rate), default=None)


def _of_pcie(links: list[list[LinkEnd]]) -> Iterator[LinkRate]:
    """Yields the narrowest, as what all rails carry when it is full. Of several initiators, none has the load."""
    ends = [end for own in links for end in (own[:1] if own[2:] else own)]
    hops = [(end.name, place, rate) for end in ends for place, rate in end.pcie_links().items()]
    sharing = Counter((host, place) for host, place, _ in hops)
    yield from sorted(rate._replace(gbps=rate.gbps * len(links) / sharing[host, place]) for host, place, rate in hops)[
        :1
    ]
