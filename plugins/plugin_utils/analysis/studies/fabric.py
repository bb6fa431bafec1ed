"""Link checks of many pairs: their heat maps, and the hosts and links that stand out."""

import statistics
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...model.flows import Endpoint
from ...model.host_facts import HostFacts
from ...model.metrics import BACKWARD, FORWARD, TOTAL
from ...results.folder import FAILED
from .. import formatting, odd_ones
from ..expectations import MISSED, Verdict
from ..measurements import Measurements
from ..odd_ones import Oddity
from ..records import Cell
from ..tables import interval_of

# A link stands out below this share of the best links' bandwidth, or beyond this multiple of their latency.
SLOW, LATE = 0.7, 3
MOST_NAMED = 6
# The check that each map shows. In the first, each way has a check of its own name.
MAPS = {
    "Bandwidth in one direction (Gb/s)": None,
    "Bandwidth in both directions at once (Gb/s)": "both",
    "Round trip of a small message (µs)": "latency",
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
    title: str
    squares: dict[Way, Square]


class Suspect(NamedTuple):
    # One host, both ends of a link, or none if all links are alike.
    hosts: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        if not self.hosts:
            return f"No host stands out, because {self.reason}."
        name = self.hosts[0] if len(self.hosts) == 1 else f"The link between {' and '.join(self.hosts)}"
        return f"{name} stands out: {self.reason}."


def _ways(data: Measurements) -> dict[str, Way]:
    ends = data.pair["initiator"], data.pair["target"]
    return {FORWARD: ends, BACKWARD: ends[::-1]}


def _typical_best(values: list[float], higher: bool) -> float:
    """The median of the best quarter, so that many bad links do not set the standard."""
    ranked = sorted(values, reverse=higher)
    return statistics.median(ranked[: max(len(ranked) // 4, 1)]) if ranked else 0


def _square(cell: Cell, best: float, is_rate: bool, has_missed: bool, has_failed: bool) -> Square:
    if not cell.values:
        return Square("failed" if has_failed else "–", float(has_failed), has_failed)
    share, least = (cell.mean / best, SLOW) if is_rate else (best / cell.mean, 1 / LATE)
    return Square(formatting.number(cell.mean), max(1 - share, 0), has_missed or share < least, interval_of(cell))


def _squares(pairs: list[Measurements], verdicts: list[Verdict], check: str | None) -> dict[Way, Square]:
    missed = {(one.pair, one.point, one.metric, one.direction) for one in verdicts if one.status == MISSED}
    is_rate = check != "latency"
    metric, cells = "bw_avg" if is_rate else "lat_avg", {}
    for data in pairs:
        points = {point["parameters"]["check"]: point for point in data.folder.plan["points"]}
        has_failed = any(one.status == FAILED for one in data.planned)
        for way, ends in _ways(data).items():
            if point := points.get(check or way):
                direction = way if is_rate else TOTAL
                has_missed = (data.pair["name"], point["id"], metric, direction) in missed
                cells[ends] = data.cell(point, metric, direction), has_missed, has_failed
    best = _typical_best([cell.mean for cell, *_ in cells.values() if cell.values], is_rate)
    return {ends: _square(cell, best, is_rate, *faults) for ends, (cell, *faults) in cells.items()}


def heat_maps(pairs: list[Measurements], verdicts: list[Verdict]) -> list[HeatMap]:
    return [HeatMap(title, found) for title, check in MAPS.items() if (found := _squares(pairs, verdicts, check))]


def _standing_out(ways: set[Way], bad: set[Way], what: str) -> Iterator[Suspect]:
    if bad == ways:
        yield Suspect((), f"every link is {what}")
        return
    explained: set[Way] = set()
    for host in sorted({host for way in bad for host in way}):
        sent, received = ({way for way in ways if way[end] == host} for end in (0, 1))
        sides = [side for side, own in (("from", sent), ("to", received)) if len(own) > 1 and own <= bad]
        if sides:
            explained |= (sent if "from" in sides else set()) | (received if "to" in sides else set())
            yield Suspect((host,), f"all {len(sent)} links {' and '.join(sides)} it are {what}")
    for ends in dict.fromkeys(tuple(sorted(way)) for way in sorted(bad - explained)):
        yield Suspect(ends, f"it is {what}")


def suspects(pairs: list[Measurements], maps: list[HeatMap], verdicts: list[Verdict]) -> list[Suspect]:
    """Bandwidth in one direction tells most. The other checks name only pairs that it has not."""
    ways = {data.pair["name"]: set(_ways(data).values()) for data in pairs}
    slow = {way for way, square in maps[0].squares.items() if square.is_bad} if maps else set()
    faulty = {way for one in verdicts if one.status == MISSED for way in ways[one.pair]}
    faulty |= {way for one in maps[2:] for way, square in one.squares.items() if square.is_bad}
    faulty -= slow | {way[::-1] for way in slow}
    every = set().union(*ways.values())
    kinds = ((slow, "slow or down"), (faulty, "off in another check"))
    return [one for bad, what in kinds if bad for one in _standing_out(every, bad, what)]


def outliers(found: list[Suspect], maps: list[HeatMap]) -> list[str]:
    links = [one for one in found if len(one.hosts) == 2]
    unnamed = set(links[MOST_NAMED:])
    sentences = [str(one) for one in found if one not in unnamed]
    if unnamed:
        sentences.append(f"So do {len(unnamed)} more links.")
    if found or not any(square.text != "–" for one in maps for square in one.squares.values()):
        return sentences
    return ["No host or link stands out in its results."]


def where_to_look(found: list[Suspect], records: Mapping[str, HostFacts], odd: Mapping[str, list[Oddity]]) -> list[str]:
    """One sentence, if anything stands out. A result counts for more than a fact, and both together for most."""
    if not found:
        return odd_ones.where_to_look(odd)
    explained = (one for one in found if len(one.hosts) == 1 and one.hosts[0] in odd)
    first = next(explained, found[0])
    match first.hosts:
        case [host]:
            port = Endpoint(host, records[host]).port["interface"]
            also = f", and {odd[host][0]}" if host in odd else ""
            return [f"Look at the port {port} of {host} first: {first.reason}{also}."]
        case [one, other]:
            return [f"Look at the way between {one} and {other} first: {first.reason}."]
    return [f"Look first at what all links share, such as the switch: {first.reason}."]
