"""Link checks of many pairs: their heat maps, and the hosts and links that stand out."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from ...model.metrics import BACKWARD, FORWARD, TOTAL
from ...results.folder import FAILED
from .. import formatting
from ..expectations import MISSED, Verdict
from ..measurements import Measurements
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


def _standing_out(ways: set[Way], bad: set[Way], what: str) -> Iterator[str]:
    if bad == ways:
        yield f"Every link is {what}, so no host stands out. Look at what they share."
        return
    explained: set[Way] = set()
    for host in sorted({host for way in bad for host in way}):
        sent, received = ({way for way in ways if way[end] == host} for end in (0, 1))
        sides = [side for side, own in (("from", sent), ("to", received)) if len(own) > 1 and own <= bad]
        if sides:
            explained |= (sent if "from" in sides else set()) | (received if "to" in sides else set())
            yield f"{host} stands out: all {len(sent)} links {' and '.join(sides)} it are {what}."
    rest = dict.fromkeys(tuple(sorted(way)) for way in sorted(bad - explained))
    for one, other in list(rest)[:MOST_NAMED]:
        yield f"The link between {one} and {other} stands out: it is {what}."
    if len(rest) > MOST_NAMED:
        yield f"So do {len(rest) - MOST_NAMED} more links."


def outliers(pairs: list[Measurements], maps: list[HeatMap], verdicts: list[Verdict]) -> list[str]:
    """Bandwidth in one direction tells most. The other checks name only pairs that it has not."""
    ways = {data.pair["name"]: set(_ways(data).values()) for data in pairs}
    slow = {way for way, square in maps[0].squares.items() if square.is_bad} if maps else set()
    faulty = {way for one in verdicts if one.status == MISSED for way in ways[one.pair]}
    faulty |= {way for one in maps[2:] for way, square in one.squares.items() if square.is_bad}
    faulty -= slow | {way[::-1] for way in slow}
    every = set().union(*ways.values())
    found = [
        sentence
        for bad, what in ((slow, "slow or down"), (faulty, "off in another check"))
        if bad
        for sentence in _standing_out(every, bad, what)
    ]
    if found or not any(square.text != "–" for one in maps for square in one.squares.values()):
        return found
    return ["No host or link stands out."]
