"""What all rails carry together, against the sum of what each carries alone."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.flows import sound_ports
from ...model.grouping import grouped
from ...model.host_facts import HostFacts
from ...model.rails import ALL, but_for_its_rail, indexes_of, rail_of
from ...model.records import RAIL, Point, hosts_of
from .. import formatting
from ..claims import difference, interval_in_words
from ..measurements import Measurements
from ..records import Cell, Row, Section, Shown
from ..tables import in_parts, shown

# Without repeats, a smaller loss is not worth a search for its cause.
NOTABLE_LOSS = 0.1
NOTE = "In Gb/s. Where a load goes in both directions, they are added up."
BESIDE = "A rail that filled its link while the others were being checked was not measured again alone."


class Sum(NamedTuple):
    data: Measurements
    point: Point
    together: Cell
    alone: list[Cell]

    @property
    def of_each(self) -> float:
        return sum(cell.mean for cell in self.alone)

    @property
    def share(self) -> float:
        return self.together.mean / self.of_each

    @property
    def load(self) -> str:
        use = self.point["uses"][0]
        series = use["series"].replace(f"@{RAIL}={ALL}", "")
        return series if use["x_name"] == RAIL else f"{series}, {formatting.place(use['x_name'], use['x'])}"


def _sums(data: Measurements) -> Iterator[Sum]:
    for same in grouped(filter(rail_of, data.folder.plan["points"]), but_for_its_rail).values():
        points = {rail_of(point): point for point in same}
        rails = [index + 1 for index in indexes_of(points[ALL], (data.initiator, data.target))] if ALL in points else []
        if rails and points.keys() >= set(rails):
            together, alone = data.cell(points[ALL], "bw_avg"), [data.cell(points[rail], "bw_avg") for rail in rails]
            if all(cell.values and cell.mean for cell in (together, *alone)):
                yield Sum(data, points[ALL], together, alone)


def _rails(indexes: list[int]) -> str:
    return f"rails {formatting.listing(index + 1 for index in indexes)}"


def shared_in(host: HostFacts) -> list[str]:
    """Says which rails share a root port, and what under it. If none do, it says which share a socket."""
    ports, found = sound_ports(host), []
    paths = {
        at: [hop["pci"] for hop in one["pcie"]] for at, port in ports.items() for one in port.get("physical_ports", [])
    }
    for root, own in grouped(filter(paths.get, paths), lambda at: paths[at][0]).items():
        if len(own) > 1 and len({paths[at][-1].partition(".")[0] for at in own}) == 1:
            found.append(f"{_rails(own)} share the card at {paths[own[0]][-1]} and its slot")
        elif len(own) > 1:
            below = {paths[at][1] for at in own if paths[at][2:]}
            switch = f"the PCIe switch at {min(below)}, under " if len(below) == 1 else ""
            found.append(f"{_rails(own)} share {switch}the root port {root}")
    sockets = {at: numa.get("socket_nodes", [numa["node"]])[0] for at, port in ports.items() if (numa := port["numa"])}
    by_socket = grouped(sockets, sockets.__getitem__).items()
    return found or [f"{_rails(own)} share the socket of NUMA node {node}" for node, own in by_socket if own[1:]]


def _what_is_shared(data: Measurements) -> str:
    shared = {host: "; ".join(shared_in(data.folder.host(host))) for host in hosts_of(data.pair)}
    hosts = grouped(filter(shared.get, shared), shared.__getitem__)
    return " ".join(f"On {formatting.listing(own)}, {text}." for text, own in hosts.items()) or (
        "They share no PCIe switch, root port or socket. Look at the network between the hosts, and at their CPUs."
    )


class Together:
    def __init__(self, pairs: list[Measurements]) -> None:
        self.pairs, self.sums = pairs, [one for data in pairs for one in _sums(data)]

    def _worst(self) -> str:
        """It is chosen by its number, so it is tested as one of all that could have been."""
        worst = min(self.sums, key=lambda one: one.share)
        sums = [sum(values) for values in zip(*(cell.values for cell in worst.alone), strict=False)]
        found = difference(sums, worst.together.values, len(self.sums), worst.point["estimated_seconds"])
        where = f"{worst.data.pair['name']}, {worst.load}" if self.pairs[1:] else worst.load
        start = f"Together, the {len(worst.alone)} rails carry"
        numbers = (
            f"{formatting.number(worst.together.mean)} against {formatting.number(worst.of_each)} Gb/s, at {where}"
        )
        evidence = f"({numbers}{interval_in_words(found) if found else '; one measurement of each'})"
        if found.is_shown and worst.share < 1 if found else worst.share < 1 - NOTABLE_LOSS:
            loss = f"{start} {1 - worst.share:.0%} less than the sum of each alone {evidence}."
            return f"{loss} {_what_is_shared(worst.data)}"
        doubt = " The data cannot tell that from no loss." if found and worst.share < 1 else ""
        least = " at the least" if self.sums[1:] else ""
        return f"{start} {worst.share:.0%} of the sum of each alone{least} {evidence}.{doubt}"

    def sentences(self) -> list[str]:
        checks = (one for data in self.pairs for one in data.measured if "runtime" in one.parameters)
        return ([self._worst()] if self.sums else []) + (
            [BESIDE] if any("beside" in one.result for one in checks) else []
        )

    def sections(self) -> Iterator[Section]:
        rows = [
            Row(
                f"{one.data.pair['name']}, {one.load}" if self.pairs[1:] else one.load,
                *("", ""),
                [Shown(formatting.number(one.of_each)), shown(one.together), Shown(f"{one.share:.0%}")],
            )
            for one in self.sums
        ]
        if rows:
            tables = in_parts("Load", ["Sum of each alone", "All together", "Share of the sum"], rows)
            yield Section(self.sums[0].point["uses"][0]["suite"], "The rails alone and together", tables, NOTE)
