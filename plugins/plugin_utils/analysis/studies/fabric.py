"""Link checks of many pairs: their heat maps, and the hosts and links that stand out."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from ...model.metrics import BACKWARD, FORWARD, TOTAL
from ...results.folder import FAILED
from .. import formatting
from ..expectations import MISSED, Verdict
from ..measurements import Measurements

# A link stands out below this share of the best links' bandwidth, or beyond this multiple of their latency.
SLOW, LATE = 0.7, 3
MOST_NAMED = 6
# From the sender to the receiver.
Way = tuple[str, str]


class Square(NamedTuple):
    text: str
    # From 0 for the best links to 1 for the worst that there can be.
    heat: float
    is_bad: bool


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


def _heat_map(pairs: list[Measurements], missed: set[tuple[str, ...]], title: str, checks: dict[str, str]) -> HeatMap:
    """`checks` names the check for each way."""
    is_rate = "latency" not in checks.values()
    metric, cells = "bw_avg" if is_rate else "lat_avg", {}
    for data in pairs:
        points = {point["parameters"]["check"]: point for point in data.folder.plan["points"]}
        has_failed = any(one.status == FAILED for one in data.planned)
        for way, ends in ((way, ends) for way, ends in _ways(data).items() if checks[way] in points):
            cell = data.cell(points[checks[way]], metric, way if is_rate else TOTAL)
            cells[ends] = cell, has_failed, (data.pair["name"], cell.point, metric, way if is_rate else TOTAL) in missed
    best, squares = _typical_best([cell.mean for cell, *_ in cells.values() if cell.values], is_rate), {}
    for ends, (cell, has_failed, has_missed) in cells.items():
        if not cell.values:
            squares[ends] = Square("failed" if has_failed else "–", float(has_failed), has_failed)
            continue
        share = cell.mean / best if is_rate else best / cell.mean
        squares[ends] = Square(
            formatting.number(cell.mean), max(1 - share, 0), has_missed or share < (SLOW if is_rate else 1 / LATE)
        )
    return HeatMap(title, squares)


def heat_maps(pairs: list[Measurements], verdicts: list[Verdict]) -> list[HeatMap]:
    missed: set[tuple[str, ...]] = {
        (one.pair, one.point, one.metric, one.direction) for one in verdicts if one.status == MISSED
    }
    kinds = {
        "Bandwidth in one direction (Gb/s)": {FORWARD: FORWARD, BACKWARD: BACKWARD},
        "Bandwidth in both directions at once (Gb/s)": dict.fromkeys((FORWARD, BACKWARD), "both"),
        "Round trip of a small message (µs)": dict.fromkeys((FORWARD, BACKWARD), "latency"),
    }
    return [one for title, checks in kinds.items() if (one := _heat_map(pairs, missed, title, checks)).squares]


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
