"""The heat maps of link checks, which have a square for each way between two hosts."""

import statistics
from typing import NamedTuple

from ...hosts.link_rate import LinkEnd
from ...model.flows import sound_ports
from ...model.grouping import grouped
from ...model.metrics import BACKWARD, FORWARD, TOTAL
from ...model.rails import ALL, rail_of
from ...results.folder import FAILED, RunFolder
from .. import formatting
from ..expectations import MISSED, Verdict
from ..measurements import Measurements
from ..records import Cell
from ..tables import interval_of

# A link stands out below this share of the best links' bandwidth, or beyond this multiple of their latency.
SLOW, LATE = 0.7, 3
# An emulated link is as fast as the CPUs that it happens to get.
SLOW_IF_EMULATED = 0.25
# The check that each map shows. In the first, each way has a check of its own name.
ONE_WAY, LATENCY = "", "latency"
MAPS = {
    ONE_WAY: "Bandwidth in one direction (Gb/s)",
    "both": "Bandwidth in both directions at once (Gb/s)",
    LATENCY: "Round trip of a small message (µs)",
}
# From the sender to the receiver.
Way = tuple[str, str]


class Square(NamedTuple):
    text: str
    # From 0 for the best links to 1 for the worst that there can be.
    heat: float
    is_bad: bool
    interval: str = ""


class HeatMap(NamedTuple):
    check: str
    # It is None if the hosts have only one.
    rail: int | None
    squares: dict[Way, Square]

    @property
    def title(self) -> str:
        return f"Rail {self.rail}: {MAPS[self.check]}" if self.rail else MAPS[self.check]

    @property
    def bad(self) -> set[Way]:
        return {way for way, square in self.squares.items() if square.is_bad}


def ways_of(data: Measurements) -> dict[str, Way]:
    ends = data.pair["initiator"], data.pair["target"]
    return {FORWARD: ends, BACKWARD: ends[::-1]}


def rails_in(folder: RunFolder) -> list[int | None]:
    return [rail for rail in dict.fromkeys(map(rail_of, folder.plan["points"])) if rail != ALL]


def _speed_of(folder: RunFolder, rail: int | None) -> int:
    """Only rails that are built for the same speed are held against each other."""
    hosts = ((name, host) for name, host in folder.manifest["hosts"].items() if rail and rail - 1 in sound_ports(host))
    return max((LinkEnd(name, host, None, (rail or 1) - 1).due_mbps or 0 for name, host in hosts), default=0)


def _typical_best(values: list[float], higher: bool) -> float:
    """The median of the best quarter, so that many bad links do not set the standard."""
    ranked = sorted(values, reverse=higher)
    return statistics.median(ranked[: max(len(ranked) // 4, 1)]) if ranked else 0


def _square(cell: Cell, best: float, is_rate: bool, slow: float, has_missed: bool, has_failed: bool) -> Square:
    if not cell.values:
        return Square("failed" if has_failed else "–", float(has_failed), has_failed)
    share, least = (cell.mean / best, slow) if is_rate else (best / cell.mean, 1 / LATE)
    return Square(formatting.number(cell.mean), max(1 - share, 0), has_missed or share < least, interval_of(cell))


def _maps(pairs: list[Measurements], verdicts: list[Verdict], check: str, rails: list[int | None]) -> list[HeatMap]:
    missed = {(one.pair, one.point, one.metric, one.direction) for one in verdicts if one.status == MISSED}
    points = {(rail_of(point), point["parameters"]["check"]): point for point in pairs[0].folder.plan["points"]}
    is_rate, slow = check != LATENCY, SLOW_IF_EMULATED if any(data.emulated for data in pairs) else SLOW
    metric = "bw_avg" if is_rate else "lat_avg"
    cells: dict[int | None, dict[Way, tuple[Cell, bool, bool]]] = {}
    for data in pairs:
        failed = {rail_of(one.point) for one in data.planned if one.status == FAILED}
        for way, ends in ways_of(data).items():
            for rail, point in ((rail, points[rail, check or way]) for rail in rails if (rail, check or way) in points):
                direction = way if is_rate else TOTAL
                has_missed = (data.pair["name"], point["id"], metric, direction) in missed
                cells.setdefault(rail, {})[ends] = data.cell(point, metric, direction), has_missed, rail in failed
    best = _typical_best([cell.mean for own in cells.values() for cell, *_ in own.values() if cell.values], is_rate)
    return [
        HeatMap(
            check, rail, {ends: _square(cell, best, is_rate, slow, *faults) for ends, (cell, *faults) in own.items()}
        )
        for rail, own in cells.items()
    ]


def heat_maps(pairs: list[Measurements], verdicts: list[Verdict]) -> list[HeatMap]:
    alike = grouped(rails_in(pairs[0].folder), lambda rail: _speed_of(pairs[0].folder, rail)).values()
    found = [one for check in MAPS for rails in alike for one in _maps(pairs, verdicts, check, rails)]
    return sorted(found, key=lambda one: one.rail or 0)
