"""The hosts, rails and links that stand out in a link check, and the one to look at first."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.flows import ports_of
from .. import odd_ones
from ..expectations import MISSED, Verdict
from ..measurements import Measurements
from .fabric import LATENCY, ONE_WAY, Way, heat_maps, rails_in, ways_of

MOST_NAMED = 6
UNUSABLE = "it cannot be used"


class Suspect(NamedTuple):
    # One host, both ends of a link, or none if all links are alike.
    hosts: tuple[str, ...]
    reason: str
    rail: int | None = None

    def __str__(self) -> str:
        match self.hosts:
            case [host]:
                name = f"Rail {self.rail} of {host}" if self.rail else host
            case [one, other]:
                name = f"{f'Rail {self.rail}' if self.rail else 'The link'} between {one} and {other}"
            case _ if self.rail:
                name = f"Rail {self.rail}"
            case _:
                return f"No host stands out, because {self.reason}."
        return f"{name} stands out: {self.reason}."


def _standing_out(ways: set[Way], bad: set[Way], what: str, rail: int | None) -> Iterator[Suspect]:
    if bad == ways and len(ways) > 2:
        yield Suspect((), f"every link {'of it ' if rail else ''}is {what}", rail)
        return
    explained: set[Way] = set()
    for host in sorted({host for way in bad for host in way}):
        sent, received = ({way for way in ways if way[end] == host} for end in (0, 1))
        sides = [side for side, own in (("from", sent), ("to", received)) if len(own) > 1 and own <= bad]
        if sides:
            explained |= (sent if "from" in sides else set()) | (received if "to" in sides else set())
            yield Suspect((host,), f"all {len(sent)} links {' and '.join(sides)} it are {what}", rail)
    for way in sorted(bad - explained):
        if way[::-1] not in bad:
            yield Suspect(tuple(sorted(way)), f"it is {what} from {way[0]} to {way[1]}", rail)
        elif way < way[::-1] or way[::-1] in explained:
            yield Suspect(tuple(sorted(way)), f"it is {what}", rail)


class Suspects:
    def __init__(self, pairs: list[Measurements], verdicts: list[Verdict]) -> None:
        self.records = pairs[0].folder.manifest["hosts"]
        self.maps, self.odd = heat_maps(pairs, verdicts), odd_ones.oddities(self.records)
        self.ways = {data.pair["name"]: set(ways_of(data).values()) for data in pairs}
        self.missed = [one for one in verdicts if one.status == MISSED]
        # The round trips of emulated hosts are those of their scheduler.
        self.has_latency = not any(data.emulated for data in pairs)
        rails = rails_in(pairs[0].folder)
        self.found = sorted((one for rail in rails for one in self._on(rail)), key=lambda one: one.reason != UNUSABLE)
        every = set().union(*self.ways.values())
        if rails[1:] and all(self._bad(rail, ONE_WAY) == every for rail in rails):
            self.found = [Suspect((), "every link is slow or down")]

    def _bad(self, rail: int | None, check: str) -> set[Way]:
        return {way for one in self.maps if (one.rail, one.check) == (rail, check) for way in one.bad}

    def _port(self, host: str, rail: int | None) -> dict[str, object]:
        return dict(next(iter(ports_of(self.records[host])[(rail or 1) - 1 :]), {}))

    def _on(self, rail: int | None) -> Iterator[Suspect]:
        """Bandwidth in one direction tells most. The other checks name only pairs that it has not."""
        dead = [host for host in self.records if "fault" in self._port(host, rail)]
        yield from (Suspect((host,), UNUSABLE, rail) for host in dead)
        ways = {way for own in self.ways.values() for way in own if not any(host in dead for host in way)}
        slow, faulty = self._bad(rail, ONE_WAY), self._bad(rail, LATENCY) if self.has_latency else set()
        faulty |= {way for one in self.missed if one.rail == rail for way in self.ways[one.pair]}
        faulty = (faulty & ways) - slow - {way[::-1] for way in slow}
        for bad, what in ((slow, "slow or down"), (faulty, "off in another check")):
            yield from _standing_out(ways, bad, what, rail) if bad else ()

    def sentences(self) -> list[str]:
        """Names all that stands out in its results, and then each host that differs in its facts."""
        unnamed = set([one for one in self.found if len(one.hosts) == 2][MOST_NAMED:])
        sentences = [str(one) for one in self.found if one not in unnamed]
        if unnamed:
            sentences.append(f"So do {len(unnamed)} more links.")
        if not self.found and any(square.text != "–" for one in self.maps for square in one.squares.values()):
            sentences.append("No host or link stands out in its results.")
        return [*sentences, *odd_ones.differences(self.odd)]

    def _oddities(self, suspect: Suspect) -> list[odd_ones.Oddity]:
        """Another rail of the host explains nothing."""
        own = self.odd.get(suspect.hosts[0], []) if len(suspect.hosts) == 1 else []
        return [one for one in own if one.fact.port in ("", self._port(one.host, suspect.rail).get("interface"))]

    def where_to_look(self) -> list[str]:
        """One sentence, if anything stands out. A result counts for more than a fact, and both together for most."""
        if not self.found:
            return odd_ones.where_to_look(self.odd)
        first = next((one for one in self.found if one.reason == UNUSABLE or self._oddities(one)), self.found[0])
        ports = [self._port(host, first.rail) for host in first.hosts]
        names = [f"{port.get('interface')} of {host}" for port, host in zip(ports, first.hosts, strict=True)]
        if first.reason == UNUSABLE:
            return [f"Look at rail {first.rail or 1} of {first.hosts[0]} first. {ports[0]['fault']}"]
        if len(names) == 1:
            also = "".join(f", and {one}" for one in self._oddities(first)[:1])
            rail = f" (rail {first.rail})" if first.rail else ""
            return [f"Look at the port {names[0]}{rail} first: {first.reason}{also}."]
        if names:
            what = f"rail {first.rail}" if first.rail else "the way"
            return [
                f"Look at {what} between {' and '.join(names if first.rail else first.hosts)} first: {first.reason}."
            ]
        links = f"all links of rail {first.rail}" if first.rail else "all links"
        return [f"Look first at what {links} share, such as the switch: {first.reason}."]
