"""The facts in which a host or one of its rails differs from the majority."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..model.flows import sound_ports
from ..model.grouping import grouped
from ..model.host_facts import HostFacts, PortFacts
from . import formatting, hosts

LEAST_HOSTS, MOST_FACTS_NAMED, MOST_HOSTS_NAMED = 3, 4, 8
# Of a port's section in a host's description, and then of its other sections. The likeliest to cost speed come first.
OF_A_PORT = {"Link": "link", "Firmware": "firmware", "Driver": "driver", "FEC": "FEC"}
OF_A_HOST = {
    ("Kernel", "Release"): "the kernel",
    ("Kernel", "IOMMU"): "the IOMMU's mode",
    ("CPU", "Model"): "the CPU",
    ("CPU", "Online"): "the set of online CPUs",
    ("CPU", "Microcode"): "the microcode",
    ("BIOS", "Version"): "the BIOS",
}


class Fact(NamedTuple):
    # Where it stands in the order above. With the name, that makes it the same fact on every host.
    rank: tuple[int, str]
    name: str
    value: str
    # The interface that it is of, which may have another name on each host.
    port: str = ""


class Oddity(NamedTuple):
    host: str
    fact: Fact
    usual: str
    agreeing: int
    reporting: int
    voters: str

    def __str__(self) -> str:
        name = f"the {self.fact.name} of {self.fact.port}" if self.fact.port else self.fact.name
        return f"{name} is {self.fact.value}, where {self.agreeing} of {self.reporting} {self.voters} have {self.usual}"


def _narrowest_pcie_link(port: PortFacts) -> str:
    hops = (hop for one in port.get("physical_ports", []) for hop in one["pcie"])
    known = [(width * speed, width, speed) for hop in hops if (width := hop["width"]) and (speed := hop["speed"])]
    return "x{1} at {2:g} GT/s".format(*min(known)) if known else ""


def _dram(host: HostFacts) -> str:
    """PMem is left out, because often only the targets have it."""
    dimms = (host["system"] and host["system"]["dimms"]) or []
    kinds = Counter(hosts.dimm_kind(one) for one in dimms if one["kind"] == "DRAM")
    return " and ".join(f"{count} × {kind}" for kind, count in sorted(kinds.items()))


def _facts(host: HostFacts, by_model: bool) -> Iterator[Fact]:
    """A port is held against the same rail of the other hosts, or `by_model` against all ports of its kind."""
    described = hosts.describe(host)
    for number, port in sound_ports(host).items():
        rows = hosts.nic(port)
        values = {"PCIe link": _narrowest_pcie_link(port)} | {name: rows[key] for key, name in OF_A_PORT.items()}
        for rank, (name, value) in enumerate(values.items()):
            yield Fact(
                (rank, str(port["pci_id"]) if by_model else f"{number:02}"), name, str(value or ""), port["interface"]
            )
    rank = len(OF_A_PORT) + 1
    yield Fact((rank, ""), "the DRAM", _dram(host))
    for place, ((section, label), name) in enumerate(OF_A_HOST.items(), start=1):
        yield Fact((rank, str(place)), name, described[section].get(label, ""))
    # Runs switch DDIO on the targets alone.
    switched = host["bios"]["ddio"]["attributes"] if host["bios"] else {}
    for name, value in described[hosts.ALL_BIOS_ATTRIBUTES].items():
        if name not in switched:
            yield Fact((rank + 1, ""), f"the BIOS setting {name}", value)


def oddities(records: Mapping[str, HostFacts]) -> dict[str, list[Oddity]]:
    """Returns those of each host that has any, the weightiest first. A host that does not report a fact has no vote."""
    # Two hosts make no majority, but their rails can.
    by_model = len(records) < LEAST_HOSTS
    facts = [(name, fact) for name, host in records.items() for fact in _facts(host, by_model)]
    known = (one for one in facts if one[1].value not in ("", hosts.NOT_REPORTED))
    found = []
    for _, votes in sorted(grouped(known, lambda one: (one[1].rank, one[1].name)).items()):
        ((usual, count),) = Counter(fact.value for _, fact in votes).most_common(1)
        if len(votes) >= LEAST_HOSTS and 2 * count > len(votes):
            voters = "ports" if by_model else "hosts"
            found += [
                Oddity(name, fact, usual, count, len(votes), voters) for name, fact in votes if fact.value != usual
            ]
    return grouped(found, lambda one: one.host)


def where_to_look(odd: Mapping[str, list[Oddity]]) -> list[str]:
    """One sentence on the weightiest oddity, if there is any."""
    return [f"Look at {host} first: {own[0]}." for host, own in list(odd.items())[:1]]


def differences(odd: Mapping[str, list[Oddity]], most_hosts: int | None = MOST_HOSTS_NAMED) -> Iterator[str]:
    for host, own in list(odd.items())[:most_hosts]:
        rest = len(own) - MOST_FACTS_NAMED
        more = [f"and {formatting.count(rest, 'more fact')}"] if rest > 0 else []
        yield f"{host} differs from the majority: {'; '.join([*map(str, own[:MOST_FACTS_NAMED]), *more])}."
    if most_hosts and len(odd) > most_hosts:
        yield f"So do {formatting.listing(list(odd)[most_hosts:])}."
